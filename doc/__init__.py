"""The manual. Installing renders it to html/, where F1 finds each widget's page."""

from pathlib import Path

_index = str(Path(__file__).parent / "html" / "index.html")
# Orange treats the path as a format string.
HELP_INDEX = ((_index.replace("{", "{{").replace("}", "}}"), None),)
