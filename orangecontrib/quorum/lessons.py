"""Finding a lesson by its number or name."""

from importlib.resources import files
from pathlib import Path

from .core.messages import InputError


def all_lessons() -> list[Path]:
    return sorted(Path(str(files("orangecontrib.quorum.tutorials"))).glob("*.ows"))


def find_lesson(name: str) -> Path:
    """From a workflow's path, a lesson's number, or a part of its name; the first that fits."""
    if name.endswith(".ows") and Path(name).is_file():
        return Path(name)
    lessons = all_lessons()
    part = f"{int(name):02}-" if name.isdecimal() else name.lower()
    for lesson in lessons:
        if part in lesson.name:
            return lesson
    known = "".join(f"\n  {lesson.stem}" for lesson in lessons)
    raise InputError(f"There is no lesson '{name}'. The lessons are:{known}")
