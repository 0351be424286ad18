"""The lessons, which Orange lists under Help → Example Workflows. tools/ writes them."""
