"""Running a workflow, with or without a window, for the command line, tests and pictures."""

# Before Qt, whose fonts load the system's expat. A Python that brings a newer one
# could then no longer read XML, and so no workflow.
import pyexpat  # noqa: F401
