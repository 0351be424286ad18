"""Running a workflow without a window, as the command line, the tests and the manual do."""
