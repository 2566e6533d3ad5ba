"""The Python behind the book's workbench page. It is no part of the library's public interface.

`methods` chooses how to fit each kind of y, and `script` writes that choice as a program. `page`
runs that very program, so the code that a reader copies is the code that drew their curve.
"""
