"""Checks of the rows and columns. They need no canvas, so scripts get them too."""
