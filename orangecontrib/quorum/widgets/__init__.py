"""The canvas category. Widgets hold ports, settings and messages; they compute nothing."""

NAME = "Quorum"
DESCRIPTION = "Classifiers that may answer Unknown, and evaluation that does not fool you."
ICON = "icons/category.svg"
BACKGROUND = "#a8dcb5"
PRIORITY = 100
