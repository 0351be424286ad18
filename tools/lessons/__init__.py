"""The lessons, as `tools.make_lessons` writes them."""
