"""The formats of saved work, and all that reads an older one."""
