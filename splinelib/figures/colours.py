"""The book's colours, which its figures share with `splinelib.plotting`."""

from splinelib.plotting.colours import CYCLE, DATA, FIT, KNOT, REGRESSION, RIVAL, SKY, TRUTH

__all__ = ["CYCLE", "DATA", "FIT", "KNOT", "REGRESSION", "RIVAL", "SKY", "TRUTH"]
