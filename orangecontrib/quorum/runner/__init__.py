"""Running a workflow, with or without a window, for the command line, tests and pictures."""
