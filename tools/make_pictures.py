"""Remake the manual's pictures from the lessons: `python -m tools.make_pictures`."""

import os
import warnings
from pathlib import Path

from Orange.data import Table
from Orange.modelling import RandomForestLearner

from orangecontrib.quorum import load_dataset
from orangecontrib.quorum.lessons import find_lesson
from orangecontrib.quorum.runner.results import canvas_picture, save_picture, window_picture
from orangecontrib.quorum.runner.workflow import Workflow

from .canvas import Canvas

FOLDER = Path(__file__).parents[1] / "doc" / "images"
CANVASES = ("01-khan-committee", "16-your-own-study", "30-clinical-study")
# For each lesson, the nodes whose windows stand for their widgets.
WINDOWS = {
    "01-khan-committee": ["Training samples", "Committee", "Unknown-Aware Matrix", "Lesson Guide"],
    "07-selection-inside-cv": ["Preprocess in CV"],
    "08-leakage-check": ["Leakage Check"],
    "11-overtraining": ["Curves, no penalty"],
    "12-khan-gene-panel": ["Select Features", "Classification Plot"],
    "13-khan-outsiders": ["Classify with check"],
    "17-decision-map": ["Decision Map"],
    "19-best-of-many": ["Choose in CV"],
    "16-your-own-study": ["Cross-Validate"],
    "30-clinical-study": ["Threshold in CV", "Score Report"],
}
TABS = {"Score Report": ["Calibration", "Decision curve"]}


def save_lesson(lesson: Path) -> None:
    with Workflow(lesson) as workflow:
        workflow.settle()
        if lesson.stem in CANVASES:
            save_picture(canvas_picture(workflow), FOLDER / f"{lesson.stem}.png")
        for title in WINDOWS[lesson.stem]:
            widget = workflow[title]
            if title == "Select Features":  # in the lesson it has no data, and so lists no genes
                widget.set_data(load_dataset("khan-train"))
                widget.handleNewSignals()
            elif title == "Classification Plot":
                widget.slider.setValue(8)
                widget.order_choice.setCurrentIndex(index := widget.order_choice.findData("errors"))
                widget.order_choice.activated[int].emit(index)
            elif title == "Decision Map":
                widget.controls.unfamiliar.click()
                for name, place in (("hidden_units", 7), ("penalty", 3)):
                    widget.sliders[name].setValue(place)
            elif title == "Cross-Validate":  # ranks are no way to treat four columns of flowers
                workflow["File"].Outputs.data.send(load_dataset("bladder"))
            elif title == "Lesson Guide":
                widget.guess.setText("About 15")
                widget.go_button.click()
            workflow.settle()
            name = widget.name.lower().replace(" ", "-")
            save_picture(window_picture(widget), FOLDER / f"{name}.png")
            for tab in TABS.get(title, ()):
                widget.tabs.setCurrentWidget(widget.pages[tab])
                path = FOLDER / f"clinical-{tab.lower().replace(' ', '-')}.png"
                save_picture(window_picture(widget), path)


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    warnings.simplefilter("ignore")
    for path in map(find_lesson, WINDOWS):
        save_lesson(path)
    with Canvas(find_lesson("leak-a")) as canvas:
        audit = canvas.add("Workflow Audit")
        canvas.settle().wait_for(lambda: audit.result and audit.nodes)
        audit.test_button.click()
        canvas.wait_for(lambda: audit.shuffled)
        save_picture(window_picture(audit), FOLDER / "workflow-audit.png")
        inputs = {"Data": Table("housing"), "Learner": RandomForestLearner(random_state=0)}
        regression = canvas.feed(canvas.add("Cross-Validate"), inputs)
        save_picture(window_picture(regression), FOLDER / "numeric-target.png")
