"""A lesson's steps, as plain text that a teacher can write."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from ..core.messages import InputError

_LINE = re.compile(r"(title|ask|do|answer|next)\s*:\s*(.*)", re.IGNORECASE)
# "Anwser: Yes", "Answer; Yes" or "Answer Yes".
_NEAR_LABEL = re.compile(r"(\w+)(?: ?[:;]| [-A-Z\d])")
_PICTURE = re.compile(r"picture\s*:\s*(folds|leak)", re.IGNORECASE)
_ORDER = ("ask", "do", "answer")

EXAMPLE = """Title: My lesson
Ask: What will the score be?
Do: Open Cross-Validate, and note the held-out accuracy.
Answer: About 50%, as there is nothing to learn.
"""


@dataclass(frozen=True)
class LessonStep:
    ask: str = ""
    do: str = ""
    answer: str = ""
    picture: str = ""


@dataclass(frozen=True)
class LessonText:
    title: str
    steps: list[LessonStep]
    next: str


def parse_lesson(text: str) -> LessonText:
    """A step's parts come in the order Ask, Do, Answer, and any of them may be left out.

    An empty line ends a step. A line with no label goes on the last part, after a line break.
    """
    heading: dict[str, str] = {}
    steps: list[dict[str, str]] = []
    part, key, after_gap = heading, "", False
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if found := _LINE.fullmatch(line):
            key, part = found[1].lower(), heading
            if key in _ORDER:
                if (
                    not steps
                    or after_gap
                    or not steps[-1].keys().isdisjoint(_ORDER[_ORDER.index(key) :])
                ):
                    steps.append({})
                part = steps[-1]
            part[key] = found[2]
        elif steps and (found := _PICTURE.fullmatch(line)):
            steps[-1]["picture"] = found[1].lower()
        elif line and not key:
            raise InputError(f"Line {number} must start with Title:, Ask:, Do:, Answer: or Next:.")
        elif line:
            _check_is_no_mistyped_label(number, line)
            part[key] = f"{part[key]}\n{line}".strip()
        after_gap = not line
    if not steps:
        raise InputError("The lesson has no steps. Start a line with Ask: or Do:.")
    return LessonText(
        heading.get("title", ""), [LessonStep(**s) for s in steps], heading.get("next", "")
    )


def _check_is_no_mistyped_label(number: int, line: str) -> None:
    """It would show the answer as a part of the task."""
    found = _NEAR_LABEL.match(line)
    if found and get_close_matches(found[1].lower(), ["answer"], cutoff=0.7):
        raise InputError(f"Line {number} starts with '{found[0]}'. Write 'Answer:' there.")


def unwrapped(text: str) -> str:
    """With each part on one line, for text whose lines were broken only to fit a page."""
    lines: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if line and lines and lines[-1] and not (_LINE.fullmatch(line) or _PICTURE.fullmatch(line)):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return "\n".join(lines) + ("\n" if text.endswith("\n") else "")
