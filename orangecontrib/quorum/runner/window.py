"""Orange's full application, opened on a workflow."""

import sys
from pathlib import Path

from Orange.canvas.__main__ import OMain

from ..lessons import all_lessons


class _Orange(OMain):
    def open_files(self, paths: list[str]) -> None:
        """A lesson opens as an example, so that Save asks for a name and leaves the lesson be."""
        if Path(paths[0]) in all_lessons():
            # Orange's first window is too small for a lesson beside its guide.
            self.window.setGeometry(self.window.screen().availableGeometry())
            self.window.showMaximized()
            self.window.open_example_scheme(paths[0])
        else:
            super().open_files(paths)


def open_in_orange(workflow: Path) -> int:
    return _Orange().run([sys.argv[0], str(workflow)]) or 0
