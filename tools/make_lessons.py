"""Write the lessons in tutorials/: `python -m tools.make_lessons`."""

from dataclasses import replace
from pathlib import Path

from .lessons import exercises, selection, studies, testing, votes
from .workflows import write_lesson

LESSONS = testing.LESSONS | selection.LESSONS | votes.LESSONS | studies.LESSONS | exercises.LESSONS
COURSE = [1, 17, 2, 3, 4, 11, 5, 6, 7, 8, 9, 10, 19, 14, 15, 18, 20, 21, 22, 12, 13, 23]
COURSE += [*exercises.LESSONS, 16, 30]

if __name__ == "__main__":
    folder = Path(__file__).parents[1] / "tutorials"
    for old in folder.glob("*.ows"):
        old.unlink()
    for number, following in zip(COURSE, [*map(str, COURSE[1:]), ""], strict=True):
        lesson = LESSONS[number]
        titled = replace(lesson, title=f"Quorum {number}: {lesson.title}", next=following)
        write_lesson(titled, folder / f"{number:02}-{lesson.name}.ows")
