"""A lesson's steps, as plain text that a teacher can write."""

import re
from dataclasses import dataclass

from ..core.messages import InputError

_LINE = re.compile(r"(title|ask|do|answer|next)\s*:\s*(.*)", re.IGNORECASE)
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


@dataclass(frozen=True)
class LessonText:
    title: str
    steps: list[LessonStep]
    next: str


def parse_lesson(text: str) -> LessonText:
    """A step's parts come in the order Ask, Do, Answer, and any of them may be left out.

    An empty line ends a step.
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
        elif line and not key:
            raise InputError(f"Line {number} must start with Title:, Ask:, Do:, Answer: or Next:.")
        elif line:
            part[key] = f"{part[key]} {line}".strip()
        after_gap = not line
    if not steps:
        raise InputError("The lesson has no steps. Start a line with Ask: or Do:.")
    return LessonText(
        heading.get("title", ""), [LessonStep(**s) for s in steps], heading.get("next", "")
    )
