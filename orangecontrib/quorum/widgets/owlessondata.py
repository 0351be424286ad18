"""Lesson Data: the course's data sets, offline."""

from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..core.limits import MAX_CLASSES
from ..datasets import NOISE, SOURCES, load_dataset, make_noise
from .base import QuorumWidget
from .controls import Form
from .views.notes import wrapped_label

CHOICES = {**SOURCES, "noise": NOISE}
NOISE_SETTINGS = {
    "rows": ("Rows", 2, 1_000_000, ""),
    "columns": ("Columns", 1, 1_000_000, ""),
    "classes": ("Classes", 2, MAX_CLASSES, ""),
    "informative": ("Informative columns", 0, 1_000_000, "Columns that do tell the class."),
    "rows_per_patient": ("Rows per patient", 1, 1000, "A patient's rows resemble each other."),
    "imbalance": ("Imbalance", 1, 1000, "How many times as common the first class is."),
    "seed": ("Seed", 0, 1_000_000, "The same seed gives the same table."),
}


class OWLessonData(QuorumWidget):
    name = "Lesson Data"
    description = "Published data sets and seeded noise for the lessons. Needs no network."
    icon = "icons/lesson-data.svg"
    priority = 10
    keywords = "khan, gds360, yeast, noise, random, dataset"
    preferred_size = (640, 360)

    class Outputs:
        data = Output("Data", Table)

    dataset = Setting("khan-train")
    rows = Setting(100)
    columns = Setting(1000)
    classes = Setting(2)
    informative = Setting(0)
    rows_per_patient = Setting(1)
    imbalance = Setting(1)
    seed = Setting(0)

    def __init__(self) -> None:
        super().__init__()
        titles = {key: source.title for key, source in CHOICES.items()}
        self.dataset_choice = Form(self, "Data set", self.refresh).choice("", "dataset", titles)
        self.noise_form = Form(self, "Noise", self.refresh)
        for setting, (label, low, high, tip) in NOISE_SETTINGS.items():
            self.noise_form.spin(label, setting, low, high, tip)
        gui.rubber(self.controlArea)
        self.about = wrapped_label()
        box = gui.vBox(self.mainArea, "About")
        box.layout().addWidget(self.about)
        box.layout().addWidget(self.notes_view)
        gui.rubber(box)
        self.refresh()

    def compute(self) -> None:
        source, name = CHOICES[self.dataset], self.dataset
        self.noise_form.box.setEnabled(source is NOISE)
        self.about.setText(f"{source.description}\n\n{source.citation}")
        options = {setting: getattr(self, setting) for setting in NOISE_SETTINGS}
        self.run(lambda _job: make_noise(**options) if source is NOISE else load_dataset(name))

    def on_done(self, result: Table) -> None:
        self.Outputs.data.send(result)

    def write_report(self) -> None:
        source = CHOICES[self.dataset]
        noise = [(label, getattr(self, key)) for key, (label, *_) in NOISE_SETTINGS.items()]
        self.report_facts("", [("Data set", source.title), *(noise if source is NOISE else [])])
        self.report_lines([source.description, source.citation])
