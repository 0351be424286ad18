"""Write the course and the templates in tutorials/: `python -m tools.make_lessons`."""

from dataclasses import replace
from pathlib import Path

from .lessons import choosing, exercises, start, studies, templates, testing
from .workflows import write_lesson

COURSE = [
    start.CANVAS,
    start.KHAN,
    testing.OVERFITTING,
    testing.FAIR_TESTING,
    choosing.GENES,
    testing.CURVE,
    choosing.LUCK,
    choosing.PICTURES,
    studies.RELATED_ROWS,
    studies.BATCHES,
    studies.TIME,
    studies.RARE_OUTCOME,
    *exercises.EXERCISES,
]
TEMPLATES = [templates.OWN_STUDY, templates.CLINICAL_STUDY]

if __name__ == "__main__":
    folder = Path(__file__).parents[1] / "tutorials"
    for old in folder.glob("*.ows"):
        old.unlink()
    # A guide names the next lesson, as its number may change after a student has saved it.
    following = [lesson.name for lesson in COURSE[1:]] + [""]
    for number, (lesson, name) in enumerate(zip(COURSE, following, strict=True), start=1):
        titled = replace(lesson, title=f"Quorum {number}: {lesson.title}", next=name)
        write_lesson(titled, folder / f"{number:02}-{lesson.name}.ows")
    for template in TEMPLATES:
        titled = replace(template, title=f"Quorum template: {template.title}")
        write_lesson(titled, folder / f"template-{template.name}.ows")
