"""Recipes: preprocessors that are fitted on whichever rows they are given."""
