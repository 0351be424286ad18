"""What `--audit` says of a file: as text, as rows for a spreadsheet, and as an exit status.

This imports little, as the process that only hands out the files needs it too.
"""

import csv
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..studies.audit import Audit
    from ..widgets.workflow_copy import Copy

LEAK, UNREADABLE, NOT_CHECKED, NO_SCORE, CLEAR = VERDICTS = (
    "leak",
    "unreadable",
    "not checked",
    "no score",
    "clear",
)
EXIT_STATUS = {LEAK: 3, UNREADABLE: 1, NOT_CHECKED: 4, NO_SCORE: 4, CLEAR: 0}
COLUMNS = ("File", "Score", "Verdict", "Findings", "Widgets", "Not checked", "Student", "Guesses")


@dataclass(frozen=True)
class FileMarks:
    """`rows` has the cells of each score, by column. `summary` follows the verdict on one line."""

    verdict: str
    summary: str
    lines: list[str] = field(default_factory=list)
    rows: list[dict[str, str]] = field(default_factory=list)

    @classmethod
    def unreadable(cls, reason: str) -> "FileMarks":
        return cls(UNREADABLE, reason, [reason], [{"Verdict": UNREADABLE, "Not checked": reason}])

    @classmethod
    def failed(cls, reason: str) -> "FileMarks":
        return cls(NOT_CHECKED, reason, [reason], [{"Verdict": NOT_CHECKED, "Not checked": reason}])

    def as_json(self) -> bytes:
        return json.dumps(asdict(self)).encode()


def marks_of(audit: "Audit", student: dict[str, str]) -> FileMarks:
    from ..studies.audit import heading

    rows = [
        {
            "Score": each.node.title,
            "Verdict": str(each.verdict),
            "Findings": "\n".join(f"{heading(one)} {one.evidence}" for one in each.all_findings),
            "Widgets": ", ".join(
                dict.fromkeys(node.title for one in each.all_findings for node in one.blamed)
            ),
            "Not checked": "\n".join(" ".join(filter(None, gap)) for gap in each.gaps),
        }
        for each in audit.scores
        if not each.is_picture
    ] or [{"Verdict": NO_SCORE}]
    verdict = min((row["Verdict"] for row in rows), key=VERDICTS.index)
    return FileMarks(verdict, audit.summary(), audit.lines(), [row | student for row in rows])


def student_in(copy: "Copy") -> dict[str, str]:
    """What any Lesson Guide holds."""
    guides = [part.settings or {} for part in copy.parts if part.name.endswith(".OWLessonGuide")]
    guesses = (
        f"{number}: {step[0]}"
        for guide in guides
        for number, step in enumerate(guide.get("work", ()), start=1)
        if step[0]
    )
    names = dict.fromkeys(str(guide["student"]) for guide in guides if guide.get("student"))
    return {"Student": ", ".join(names), "Guesses": "\n".join(guesses)}


def exit_status(marks: Iterable[FileMarks]) -> int:
    verdicts = (each.verdict for each in marks)
    return EXIT_STATUS[min(verdicts, key=VERDICTS.index, default=NO_SCORE)]


def printable(text: object) -> str:
    """A title may hold a line break, or codes that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", str(text))


def write_table(marks: Mapping[Path, FileMarks], path: Path) -> None:
    # Without the mark at its start, Excel would not read it as UTF-8.
    with path.open("w", newline="", encoding="utf-8-sig", errors="replace") as stream:
        writer = csv.DictWriter(stream, COLUMNS, quoting=csv.QUOTE_ALL)
        writer.writeheader()
        for file, own in marks.items():
            for row in own.rows:
                cells = {"File": str(file), **row}
                writer.writerow({column: _as_text(cell) for column, cell in cells.items()})


def _as_text(cell: str) -> str:
    """A spreadsheet would run one that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
