"""Findings about a whole workflow, from a plain description of its widgets, links and rows."""
