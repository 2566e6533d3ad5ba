"""Hand out and grade the marked work in ``assignments/``. nbgrader does both; this drives it."""
