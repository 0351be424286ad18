"""Remake the manual's pictures from the lessons: `python -m tools.make_pictures`."""

import os
import warnings
from pathlib import Path

from orangecontrib.quorum import load_dataset
from orangecontrib.quorum.runner.lessons import all_lessons
from orangecontrib.quorum.runner.results import canvas_picture, save_picture, window_picture
from orangecontrib.quorum.runner.workflow import Workflow

FOLDER = Path(__file__).parents[1] / "doc" / "images"
# For each lesson, the nodes whose windows stand for their widgets.
WINDOWS = {
    "01-khan-committee": ["Training samples", "Committee", "Confusion Matrix"],
    "07-selection-inside-cv": ["Preprocess in CV", "Cross-Validate"],
    "08-leakage-check": ["Leakage Check"],
    "11-overtraining": ["Curves, no penalty"],
    "12-khan-gene-panel": ["Select Features", "Classification Plot"],
    "13-khan-outsiders": ["Classify with check"],
}


def save_lesson(lesson: Path) -> None:
    with Workflow(lesson) as workflow:
        save_picture(canvas_picture(workflow.settle()), FOLDER / f"{lesson.stem}.png")
        for title in WINDOWS.get(lesson.stem, []):
            widget = workflow[title]
            if title == "Select Features":  # in the lesson it has no data, and so lists no genes
                widget.set_data(load_dataset("khan-train"))
                widget.handleNewSignals()
            elif title == "Classification Plot":
                widget.slider.setValue(8)
                widget.order_choice.setCurrentIndex(index := widget.order_choice.findData("errors"))
                widget.order_choice.activated[int].emit(index)
            workflow.settle()
            name = widget.name.lower().replace(" ", "-")
            save_picture(window_picture(widget), FOLDER / f"{name}.png")


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    warnings.simplefilter("ignore")
    for old in FOLDER.glob("*.png"):
        old.unlink()
    for path in all_lessons():
        save_lesson(path)
