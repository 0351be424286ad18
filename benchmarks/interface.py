"""The widgets, on a real canvas: from input to output, under the mouse, and at start-up."""

import gc
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from functools import partial
from itertools import count, pairwise
from typing import Any

import numpy as np
from AnyQt.QtCore import QTimer
from AnyQt.QtTest import QTest
from Orange.classification import LogisticRegressionLearner
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from Orange.regression import RidgeRegressionLearner

from orangecontrib import quorum
from orangecontrib.quorum.datasets.simulated import simulate
from orangecontrib.quorum.runner.application import application
from orangecontrib.quorum.widgets.views.grid import HEADER
from tools.canvas import Canvas

from .peers import synthetic
from .sets import as_table, print_header, print_row
from .timing import duration, timed

PLOT, MATRIX = "Classification Plot", "Unknown-Aware Confusion Matrix"
SETTINGS: dict[str, dict[str, Any]] = {
    "Leakage Check": {"permutations": 19},
    "Choose in CV": {"feature_counts": "5, 10, 20"},
}
START_UP = """
import time
import Orange.widgets
from Orange.canvas.config import Config
from orangecanvas.registry import WidgetRegistry
points = list(Config.widgets_entry_points())
for ours in (False, True):
    start = time.perf_counter()
    chosen = [point for point in points if (point.name == "Quorum") == ours]
    Config.widget_discovery(WidgetRegistry()).run(chosen)
print(time.perf_counter() - start)
"""


def named(table: Table) -> Table:
    domain = Domain(table.domain.attributes, table.domain.class_var, [StringVariable("name")])
    return Table.from_numpy(domain, table.X, table.Y, [[f"S{row}"] for row in range(len(table))])


def with_a_number(table: Table) -> Table:
    """The same columns, and a target that the first ten of them half explain."""
    signal = table.X[:, :10].sum(axis=1)
    target = signal + signal.std() * np.random.default_rng(0).standard_normal(len(table))
    domain = Domain(table.domain.attributes, ContinuousVariable("number"), table.domain.metas)
    return Table.from_numpy(domain, table.X, target, table.metas)


def jobs(data: Table) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each widget that takes this kind of target, with its inputs."""
    has_classes, select = data.domain.has_discrete_class, quorum.SelectFeatures(10)
    linear = LogisticRegressionLearner() if has_classes else RidgeRegressionLearner()
    selecting = quorum.PreprocessInCV(linear, [select])
    learner = quorum.CommitteeLearner() if has_classes else selecting
    if has_classes:
        model = learner(data)
        predictions = quorum.classify(model, data)
        yield "Committee", {"Data": data}
        yield "Classify", {"Model": model, "Data": data}
        yield PLOT, {"Predictions": predictions}
        yield MATRIX, {"Data": predictions}
        yield "Threshold in CV", {"Learner": linear, "Data": data}
        yield "Decision Map", {"Data": data}
    else:
        predictions = quorum.cross_validate(learner, data, 3)
    yield "Score Report", {"Predictions": predictions}
    yield "Select Features", {"Data": data}
    yield "Preprocess in CV", {"Learner": linear, "Preprocessor": select, "Data": data}
    yield "Cross-Validate", {"Learner": selecting, "Data": data}
    yield "Choose in CV", {"Learner": linear, "Data": data}
    yield "Leakage Check", {"Learner": linear, "Preprocessor": select, "Data": data}
    yield "Overfitting Curves", {"Learner": learner, "Data": data}


def follow(canvas: Any, act: Callable[[], object], collect: bool = True) -> tuple[float, float]:
    """Seconds from input to output, and the longest that the GUI thread did not answer."""
    if collect:
        gc.collect()  # of earlier jobs' garbage
    beats = [time.perf_counter()]
    timer = QTimer(interval=1, timeout=lambda: beats.append(time.perf_counter()))
    timer.start()
    act()
    while canvas.scheme.signal_manager.has_pending() or any(
        getattr(each, "task", None) for _, each in canvas.widgets
    ):
        application().processEvents()
        time.sleep(0.001)
    beats.append(time.perf_counter())
    application().processEvents()  # the result is painted only now
    beats.append(time.perf_counter())
    timer.stop()
    return beats[-1] - beats[0], max(after - before for before, after in pairwise(beats))


def connected(canvas: Any, name: str, inputs: dict[str, Any]) -> Any:
    widget = canvas.add(name, **SETTINGS.get(name, {}))
    widget.show()
    widget.resize(widget.sizeHint())
    return canvas.feed(widget, dict.fromkeys(inputs))


def feeding(name: str, inputs: dict[str, Any], canvas: Any) -> Callable[[], object]:
    return partial(canvas.feed, connected(canvas, name, inputs), inputs, False)


def auditing(data: Table, canvas: Any) -> Callable[[], object]:
    """A canvas that selects before it cross-validates, so that there is a leak to find."""
    learner, select, score = map(canvas.add, ("Constant", "Select Features", "Cross-Validate"))
    canvas.link(canvas.add_source(data), "Data", select, "Data")
    canvas.link(select, "Reduced Data", score, "Data")
    canvas.link(learner, "Learner", score, "Learner")
    canvas.settle()
    widget = canvas.add("Workflow Audit")
    widget.show()
    return widget.look  # type: ignore[no-any-return]


def simulating(data: Table, canvas: Any) -> Callable[[], object]:
    """Noise of the same shape and kind of target."""
    widget = connected(canvas, "Lesson Data", {})
    widget.dataset = "noise" if data.domain.has_discrete_class else "numeric-noise"
    widget.rows, widget.columns = data.X.shape
    return widget.refresh  # type: ignore[no-any-return]


def opening_guide(steps: int, canvas: Any) -> Callable[[], object]:
    text = "\n\n".join(["Ask: What will it score?\nDo: Open it.\nAnswer: Half."] * steps)
    return lambda: canvas.add("Lesson Guide", text=text).show()


def measured(prepare: Callable[[Any], Callable[[], object]]) -> str:
    """`prepare` sets a canvas up, and gives the action that is timed."""
    with Canvas() as canvas:
        total, pause = follow(canvas, prepare(canvas))
        for title, widget in canvas.widgets:
            if errors := [str(each) for each in widget.Error.active]:
                raise RuntimeError(f"{title} has no result to time: {errors}")
    return f"{duration(total)} ({duration(pause)})"


def print_widgets(target: str, sets: dict[str, Table]) -> None:
    cells = defaultdict[str, list[str]](list)
    for data in sets.values():
        for name, inputs in jobs(data):
            cells[name].append(measured(partial(feeding, name, inputs)))
        cells["Workflow Audit"].append(measured(partial(auditing, data)))
        cells["Lesson Data"].append(measured(partial(simulating, data)))
    print_header(f"{target}: input to output (longest pause)", *sets)
    for name, row in cells.items():
        print_row(name, *row)


def print_guide() -> None:
    lengths = 5, 500
    print_header("Until it is open (longest pause)", *(f"{steps} steps" for steps in lengths))
    print_row("Lesson Guide", *(measured(partial(opening_guide, steps)) for steps in lengths))


def print_cancel(data: Table) -> None:
    print_header("Cancel, 100,000 × 50", "Until the work stops")
    slow = quorum.CommitteeLearner(tol=0)
    for name in ("Committee", "Cross-Validate", "Leakage Check", "Overfitting Curves"):
        with Canvas() as canvas:
            widget = canvas.add(name, **({"tol": 0} if name == "Committee" else {}))
            canvas.feed(
                widget,
                {"Data": data} | ({} if name == "Committee" else {"Learner": slow}),
                wait=False,
            )
            QTest.qWait(2000)
            future, start = widget.task.future, time.perf_counter()
            widget.cancel_button.click()
            wait([future])
            print_row(name, duration(time.perf_counter() - start))


def print_clicks(data: Table) -> None:
    predictions = quorum.classify(quorum.CommitteeLearner()(data[:500]), data)
    turn = count()
    with Canvas() as canvas:
        plot = canvas.feed(connected(canvas, PLOT, {}), {"Predictions": predictions})
        matrix = canvas.feed(connected(canvas, MATRIX, {}), {"Data": predictions})
        bar = plot.view.verticalScrollBar()
        actions: dict[str, tuple[Any, Callable[[], object]]] = {
            "Move the votes slider": (plot, lambda: plot.slider.setValue(8 + next(turn) % 3)),
            "Sort": (plot, lambda: plot.order_choice.activated[int].emit(1 + next(turn) % 3)),
            "Scroll": (plot, lambda: bar.setValue(next(turn) * 7919 % bar.maximum())),
            "Select all": (plot, plot.view.selectAll),
            "Filter": (plot, plot.controls.only_wrong.click),
            "Tick a matrix box": (matrix, lambda: matrix.switch(0, HEADER)),
            "Select the matrix's errors": (matrix, lambda: matrix.select("wrong")),
        }
        print_header("100,000 rows", "Until repainted")
        for name, (widget, action) in actions.items():
            print_row(name, duration(timed(lambda act=action, w=widget: (act(), w.grab())).seconds))


def print_linked(data: Table) -> None:
    predictions = quorum.classify(quorum.CommitteeLearner()(data[:500]), data)
    with Canvas() as canvas:
        plot = canvas.feed(connected(canvas, PLOT, {}), {"Predictions": predictions})
        matrix = connected(canvas, MATRIX, {})
        canvas.link(plot, "Predictions", matrix, "Data")
        canvas.settle()
        pauses = [follow(canvas, partial(plot.slider.setValue, votes))[1] for votes in (8, 9, 10)]
        print_row("Move the slider, with a matrix linked (longest pause)", duration(max(pauses)))


def print_map() -> None:
    print_header("Decision Map, 300 rows", "First redrawn", "Final")
    with Canvas() as canvas:
        widget = connected(canvas, "Decision Map", {})
        canvas.feed(widget, {"Data": simulate("moons", 300, 0.1, 0)})
        drawn, display = list[float](), widget.view.display

        def draw(plot: Any) -> None:
            display(plot)
            widget.view.repaint()
            drawn.append(time.perf_counter())

        widget.view.display = draw
        for name, slider, places in (
            ("Hidden units, 4 to 32", "hidden_units", range(3, 10)),
            ("Weight penalty", "penalty", range(1, 10, 2)),
            ("Training rows", "rows", range(3, 8)),
            ("Votes required", "required", range(7, 10)),
        ):
            times = []
            for place in places:
                drawn.clear()
                start = time.perf_counter()
                follow(canvas, partial(widget.sliders[slider].setValue, place), collect=False)
                times.append((drawn[0] - start, drawn[-1] - start))
            print_row(
                name,
                *(f"{duration(min(t))} to {duration(max(t))}" for t in zip(*times, strict=True)),
            )
            widget.sliders["hidden_units"].setValue(5)
            canvas.settle()


def print_start_up() -> None:
    runs = (
        subprocess.check_output([sys.executable, "-c", START_UP], stderr=subprocess.DEVNULL)
        for _ in range(3)
    )
    print_header("Start-up", "Time")
    print_row(
        "Importing and registering our widgets", duration(statistics.median(map(float, runs)))
    )


def run() -> None:
    tall = named(as_table(*synthetic(100_000, 50)))
    sets = {
        "Khan, 63 × 2,308": quorum.load_dataset("khan-train"),
        "100 × 20,000": quorum.make_noise(100, 20_000, informative=20),
        "100,000 × 50": tall,
    }
    print_widgets("Classes", sets)
    print_widgets("A number", {name: with_a_number(data) for name, data in sets.items()})
    print_guide()
    print_clicks(tall)
    print_linked(tall)
    print_map()
    print_cancel(tall)
    print_start_up()
