"""What each class is stored as. Only this package knows an old format."""

from splinelib.saving.state import restore

__all__ = ["restore"]  # Pickles of format 2 look for it here.
