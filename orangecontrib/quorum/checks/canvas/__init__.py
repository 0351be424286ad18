"""A workflow as plain objects, for the checks to read. Nothing here imports Qt."""
