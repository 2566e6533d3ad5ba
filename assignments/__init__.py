"""Marked work, with its solutions. It is no part of the book or of the installed package."""
