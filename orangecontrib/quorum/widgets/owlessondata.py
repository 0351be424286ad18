"""Lesson Data: the course's data sets, offline."""

import random
from functools import partial

import numpy as np
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..core.limits import MAX_CLASSES
from ..data.tables import with_parts
from ..datasets import NOISE, NUMERIC_NOISE, SOURCES, Source, load_dataset, make_noise
from ..datasets.simulated import SIMULATIONS, simulate
from ..studies.shuffle_test import shuffled
from .base import QuorumWidget
from .controls import Form
from .views.notes import wrapped_label

SIMULATED = {
    key: Source(each.title, each.description, "Simulated: it comes from no real study.")
    for key, each in SIMULATIONS.items()
}
CHOICES = {**SOURCES, "noise": NOISE, "numeric-noise": NUMERIC_NOISE, **SIMULATED}
MOST_SHUFFLES = 1_000_000
SETTINGS = {
    "rows": ("Rows", 2, 1_000_000, ""),
    "label_noise": ("Label noise", 0, 50, "The share of rows that get the other class's label."),
    "columns": ("Columns", 1, 1_000_000, ""),
    "classes": ("Classes", 2, MAX_CLASSES, ""),
    "informative": ("Informative columns", 0, 1_000_000, "Columns that do tell the target."),
    "rows_per_patient": ("Rows per patient", 1, 1000, "A patient's rows resemble each other."),
    "imbalance": ("Imbalance", 1, 1000, "How many times as common the first class is."),
    "seed": ("Seed", 0, 1_000_000, "The same seed gives the same table."),
}


class OWLessonData(QuorumWidget):
    name = "Lesson Data"
    description = "Published and simulated data for the lessons. Needs no network."
    icon = "icons/lesson-data.svg"
    priority = 10
    keywords = "khan, gds360, yeast, bladder, moons, spirals, noise, random, dataset"
    preferred_size = (640, 480)

    class Outputs:
        data = Output("Data", Table)

    dataset = Setting("khan-train")
    rows = Setting(100)
    columns = Setting(1000)
    classes = Setting(2)
    informative = Setting(0)
    rows_per_patient = Setting(1)
    imbalance = Setting(1)
    label_noise = Setting(0)
    seed = Setting(0)
    shuffled = Setting(False, schema_only=True)
    shuffle = Setting(0, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        titles = {key: source.title for key, source in CHOICES.items()}
        form = Form(self, "Data set", self.refresh)
        self.dataset_choice = form.choice("", "dataset", titles)
        form.check("Shuffle the labels", "shuffled", "Then there is nothing to learn.")
        self.shuffle_button = gui.button(
            None, self, "Shuffle Again", callback=self.shuffle_again, autoDefault=False
        )
        form.add("", self.shuffle_button)
        form = Form(self, "Simulation", self.refresh)
        for setting, (label, low, high, tip) in SETTINGS.items():
            form.spin(label, setting, low, high, tip)
        self.controls.label_noise.setSuffix(" %")
        gui.rubber(self.controlArea)
        self.about = wrapped_label()
        box = gui.vBox(self.mainArea, "About")
        box.layout().addWidget(self.about)
        box.layout().addWidget(self.notes_view)
        gui.rubber(box)
        self.refresh()

    def shuffle_again(self) -> None:
        self.shuffle = random.randrange(1, MOST_SHUFFLES)  # so that a class has many to pool
        self.refresh()

    def _options(self) -> dict[str, int]:
        """The settings that this data set has."""
        names = []
        if self.dataset in SIMULATED:
            has_classes = SIMULATIONS[self.dataset].has_classes
            names = ["rows", "label_noise", "seed"] if has_classes else ["rows", "seed"]
        elif self.dataset == "numeric-noise":
            names = ["rows", "columns", "informative", "rows_per_patient", "seed"]
        elif self.dataset == "noise":
            names = [name for name in SETTINGS if name != "label_noise"]
        return {name: getattr(self, name) for name in names}

    def compute(self) -> None:
        source, options = CHOICES[self.dataset], self._options()
        for setting in SETTINGS:
            getattr(self.controls, setting).setEnabled(setting in options)
        self.shuffle_button.setEnabled(self.shuffled)
        self.about.setText(f"{source.description}\n\n{source.citation}")
        load = partial(_load, self.dataset, options, self.shuffle if self.shuffled else None)
        self.run(lambda _job: load())

    def on_done(self, result: Table) -> None:
        self.Outputs.data.send(result)

    def write_report(self) -> None:
        source = CHOICES[self.dataset]
        options = [(SETTINGS[name][0], value) for name, value in self._options().items()]
        labels = f"shuffled, with seed {self.shuffle}" if self.shuffled else ""
        self.report_facts("", [("Data set", source.title), *options, ("Labels", labels)])
        self.report_lines([source.description, source.citation])


def _load(name: str, options: dict[str, int], shuffle: int | None) -> Table:
    if name in SIMULATED:
        table = simulate(
            name, options["rows"], options.get("label_noise", 0) / 100, options["seed"]
        )
    elif name in SOURCES:
        table = load_dataset(name)
    else:
        table = make_noise(**options, numeric=name == "numeric-noise")
    if shuffle is None:
        return table
    if name == "khan-train":  # its names, such as EWS-T1, would still tell the true classes
        names = np.array([[f"Sample {row + 1}"] for row in range(len(table))], object)
        table = with_parts(table, metas=names)
    return shuffled(table, {table.domain.class_var.name}, shuffle)
