"""The terms of a model: rows of the design for any data, and penalties. Start at `term.py`."""
