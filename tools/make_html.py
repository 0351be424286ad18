"""Render the Markdown manual as the HTML that F1 opens. setup.py calls this on every install."""

import re
import shutil
from pathlib import Path

import markdown

PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/><title>Orange3-Quorum</title><style>
body {{ font: 15px/1.5 sans-serif; max-width: 56em; margin: 1em auto; padding: 0 1em; color: #222 }}
h1, h2, a {{ color: #17663a }}
img {{ max-width: 100%; border: 1px solid #ccc }}
table {{ border-collapse: collapse }}
td, th {{ border: 1px solid #ccc; padding: .25em .6em; text-align: left; vertical-align: top }}
pre {{ background: #f4f4f4; padding: .7em; overflow-x: auto }}
</style></head><body>
<p><a href="{home}">Orange3-Quorum manual</a></p>
{body}
</body></html>
"""


def render(source: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source / "images", target / "images")
    for page in sorted(source.rglob("*.md")):
        relative = page.relative_to(source)
        text = page.read_text(encoding="utf-8")
        body = markdown.markdown(text, extensions=["tables", "fenced_code", "toc"])
        body = re.sub(r'href="([^":]+)\.md', r'href="\1.html', body)
        # Orange looks for the widgets' links inside the element with this id.
        body = re.sub(r'<h2 id="widgets">(.*?)</h2>\s*<ul>', r'<h2>\1</h2><ul id="widgets">', body)
        home = "../" * (len(relative.parts) - 1) + "index.html"
        path = target / relative.with_suffix(".html")
        path.parent.mkdir(exist_ok=True)
        path.write_text(PAGE.format(home=home, body=body), encoding="utf-8")
