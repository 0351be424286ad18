"""What a finished workflow has to show: its scores as text, and its pictures."""

import re
from collections.abc import Iterator
from pathlib import Path

from AnyQt.QtCore import QRectF, Qt
from AnyQt.QtGui import QImage, QPainter
from AnyQt.QtTest import QTest
from Orange.evaluation import CA, R2, Results
from Orange.widgets.widget import OWWidget
from orangecanvas.canvas.scene import CanvasScene

from ..predictions.results import learner_names
from ..widgets.base import QuorumWidget
from .application import widget_registry
from .workflow import Workflow

MARGIN = 16


def score_lines(workflow: Workflow) -> Iterator[str]:
    for title, widget in workflow.widgets:
        scores = (
            widget.scores() if isinstance(widget, QuorumWidget) else _stock_scores(workflow, title)
        )
        if scores:
            yield title
            yield from (f"  {name}: {value}" for name, value in scores)


def _stock_scores(workflow: Workflow, title: str) -> list[tuple[str, str]]:
    ports = [port.name for port in workflow[title].get_signals("outputs") if port.type is Results]
    results = workflow.output(title, ports[0]) if ports else None
    if results is None or results.predicted is None:
        return []
    names = learner_names(results)
    if results.domain.has_continuous_class:
        return [
            (f"R² of {name}", f"{r2:z.2f}") for name, r2 in zip(names, R2(results), strict=True)
        ]
    pairs = zip(names, CA(results), strict=True)
    return [(f"Accuracy of {name}", f"{score:.1%}") for name, score in pairs]


def save_pictures(workflow: Workflow, folder: Path) -> list[Path]:
    """The canvas, and the window of every widget that draws a plot."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / "canvas.png"]
    save_picture(canvas_picture(workflow), paths[0])
    for number, (title, widget) in enumerate(workflow.widgets, start=1):
        if widget.graph_name:
            name = re.sub(r"\W+", "-", title.lower()).strip("-")
            path = folder / f"{name}.png"
            paths.append(path.with_stem(f"{name}-{number}") if path in paths else path)
            save_picture(window_picture(widget), paths[-1])
    return paths


def save_picture(picture: QImage, path: Path) -> None:
    if not picture.save(str(path)):
        raise OSError(f"Could not write {path}")


def window_picture(widget: OWWidget) -> QImage:
    widget.setAttribute(Qt.WA_DontShowOnScreen)
    widget.show()
    widget.resize(widget.sizeHint())
    QTest.qWait(100)  # layouts and plots arrange themselves over several events
    picture = widget.grab().toImage()
    widget.hide()
    return picture


def canvas_picture(workflow: Workflow) -> QImage:
    scene = CanvasScene()
    scene.set_registry(widget_registry())
    scene.set_node_animation_enabled(False)
    scene.set_scheme(workflow.scheme)
    scene.clearSelection()
    QTest.qWait(400)  # icons and highlights fade
    area = scene.itemsBoundingRect().adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)
    picture = QImage(area.size().toSize(), QImage.Format_RGB32)
    picture.fill(Qt.white)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.Antialiasing)
        scene.render(painter, QRectF(picture.rect()), area)
    scene.clear_scene()
    return picture
