"""Remake the manual's pictures from the lessons: `python -m tools.make_pictures FOLDER`."""

import argparse
import os
import warnings
from pathlib import Path

from Orange.data import Table
from Orange.modelling import RandomForestLearner
from Orange.widgets.widget import OWWidget

from benchmarks.study import fill_in
from orangecontrib.quorum import load_dataset
from orangecontrib.quorum.lessons import find_lesson
from orangecontrib.quorum.runner.results import canvas_picture, save_picture, window_picture

from .canvas import Canvas

FOLDER = Path(__file__).parents[1] / "doc" / "images"
# For each lesson, the nodes whose windows stand for their widgets as it opens.
WINDOWS = {
    "khan-tumours": ["Training samples", "Committee", "Classify", "Unknown-Aware Matrix"],
    "overfitting": ["Overfitting Curves"],
    "choosing-genes": ["Select Features", "Scaled regression"],
    "luck": ["Choose in CV"],
    "clinical-study": ["Threshold in CV", "Score Report"],
}


def save_window(widget: OWWidget, name: str = "") -> None:
    name = name or widget.name.lower().replace(" ", "-")
    save_picture(window_picture(widget), FOLDER / f"{name}.png")


def opened(name: str) -> Canvas:
    """With the pictures saved that need no step of the lesson."""
    canvas = Canvas(find_lesson(name)).settle()
    if name in ("khan-tumours", "your-own-study", "clinical-study"):
        save_picture(canvas_picture(canvas), FOLDER / f"{name}.png")
    for title in WINDOWS.get(name, ()):
        save_window(canvas[title])
    return canvas


def save_lessons() -> None:
    with opened("khan-tumours") as canvas:
        plot, guide = canvas["Classification Plot"], canvas["Lesson Guide"]
        plot.order_choice.setCurrentIndex(index := plot.order_choice.findData("errors"))
        plot.order_choice.activated[int].emit(index)
        guide.guess.setText("About 15")
        guide.go_button.click()
        canvas.settle()
        for widget in (plot, guide):
            save_window(widget)
    with opened("overfitting") as canvas:
        widget = canvas["Decision Map"]
        widget.controls.unfamiliar.click()
        for name, place in (("hidden_units", 7), ("penalty", 4)):
            widget.sliders[name].setValue(place)
        save_window(canvas.settle()["Decision Map"])
    with opened("choosing-genes") as canvas:
        check = canvas.add("Leakage Check", permutations=19)
        for title in ("Tumours", "Select Features", "Scaled regression"):
            canvas.drag(canvas[title], check)
        canvas.settle()
        save_window(check)
    with opened("luck") as canvas:
        inputs = {"Data": Table("housing"), "Learner": RandomForestLearner(random_state=0)}
        save_window(canvas.feed(canvas.add("Cross-Validate"), inputs), "numeric-target")
    with opened("leak-d") as canvas:
        audit = canvas.add("Workflow Audit")
        canvas.settle().wait_for(lambda: audit.result and audit.nodes)
        audit.test_button.click()
        canvas.wait_for(lambda: audit.shuffled)
        save_window(audit)


def save_studies(folder: Path) -> None:
    with opened("clinical-study") as canvas:
        report = canvas["Score Report"]
        for tab in ("Calibration", "Decision curve"):
            report.tabs.setCurrentWidget(report.pages[tab])
            save_window(report, f"clinical-{tab.lower().replace(' ', '-')}")
    with opened("your-own-study") as canvas:
        canvas["File"].Outputs.data.send(load_dataset("bladder"))
        save_window(canvas.settle()["Cross-Validate"])
        fill_in(canvas, folder)
        save_window(canvas["Cross-Validate"], "study-comparison")
        save_window(canvas["Unknown-Aware Matrix"], "study-matrix")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder with golub-cohorts.tab.gz")
    folder = parser.parse_args().folder
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    warnings.simplefilter("ignore")
    save_lessons()
    save_studies(folder)
