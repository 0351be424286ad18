"""`python -m orangecontrib.quorum [LESSON] [--save DIR]`, or `--audit FILE.ows ...`"""

import argparse
import sys
import warnings
from pathlib import Path

from .core.messages import InputError
from .lessons import find_lesson
from .runner.batch import audit_files

DEFAULT_FOLDER = Path("quorum-pictures")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m orangecontrib.quorum", description="Open a lesson in Orange."
    )
    parser.add_argument(
        "lesson", nargs="?", default="khan", help="a number, a part of a name, or an .ows file"
    )
    parser.add_argument(
        "--save",
        metavar="DIR",
        type=Path,
        help=f"run without a window, print the scores and save pictures in DIR "
        f"(with no display: in {DEFAULT_FOLDER})",
    )
    parser.add_argument(
        "--audit",
        metavar="FILE",
        type=Path,
        nargs="+",
        help="judge these workflows, or folders of them; exit with 3 for a leak, 1 for a file that "
        "is unreadable, 4 for a score that is not checked, and 0 if all are clear",
    )
    parser.add_argument(
        "--table", metavar="FILE.csv", type=Path, help="with --audit: write a row for each score"
    )
    arguments = parser.parse_args()
    if arguments.audit:
        sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
        try:
            return audit_files(arguments.audit, arguments.table)
        except OSError as error:
            parser.error(str(error))
    if arguments.table:
        parser.error("--table goes with --audit.")
    try:
        lesson = find_lesson(arguments.lesson)
        # Imported late, so that --help and a mistyped name answer at once.
        from .runner.application import has_display
    except InputError as error:
        parser.error(str(error))
    except ImportError as error:
        parser.error(f"Qt could not be loaded ({error}). See 'Install' in the README.")
    if arguments.save is None and has_display():
        from .runner.window import open_in_orange

        return open_in_orange(lesson)
    try:
        return _run_without_window(lesson, arguments.save or DEFAULT_FOLDER)
    except OSError as error:
        parser.error(str(error))


def _run_without_window(lesson: Path, folder: Path) -> int:
    from .runner.results import save_pictures, score_lines
    from .runner.workflow import Workflow

    warnings.simplefilter("ignore")  # Orange's deprecation notices are not the user's to mend
    with Workflow(lesson) as workflow:
        workflow.settle()
        print(workflow.scheme.title, *score_lines(workflow), sep="\n")
        for group in ("Warning", "Error"):
            for message in workflow.messages(group):
                print(f"{group} in {message}")
        print(f"Saved {len(save_pictures(workflow, folder))} pictures in {folder}")
        return 1 if workflow.messages("Error") else 0


if __name__ == "__main__":
    sys.exit(main())
