"""Acting on the user's canvas: selecting widgets, changing links, opening a workflow."""

from collections.abc import Iterable
from pathlib import Path

from AnyQt.QtWidgets import QApplication, QUndoStack
from orangecanvas.document.commands import AddLinkCommand, RemoveLinkCommand, UndoCommand
from orangecanvas.document.schemeedit import SchemeEditWidget
from orangecanvas.scheme import Scheme, SchemeLink

from ..checks.canvas.graph import Node
from ..checks.canvas.rewiring import Rewiring


def editor_of(scheme: Scheme) -> SchemeEditWidget | None:
    editors = (each for each in QApplication.allWidgets() if isinstance(each, SchemeEditWidget))
    return next((editor for editor in editors if editor.scheme() is scheme), None)


def select_nodes(scheme: Scheme, nodes: Iterable[Node]) -> None:
    if (editor := editor_of(scheme)) is None:
        return
    editor.scene().clearSelection()
    for node in nodes:
        if node.handle in scheme.nodes:
            editor.scene().item_for_node(node.handle).setSelected(True)
            editor.ensureVisible(node.handle)


def open_workflow(scheme: Scheme, path: Path) -> None:
    """As an example, in a window of its own, so that neither file nor work is overwritten."""
    if (editor := editor_of(scheme)) is not None:
        window, before = editor.window(), set(QApplication.topLevelWidgets())
        window.open_example_scheme(str(path))
        # Orange sets each window a little off the last, and a course would walk off the screen.
        for opened in set(QApplication.topLevelWidgets()) - before:
            if isinstance(opened, type(window)):
                opened.setGeometry(window.geometry())
                opened.setWindowState(window.windowState())


def rewire(scheme: Scheme, rewiring: Rewiring) -> None:
    """As one step of Undo."""
    step = UndoCommand("Move the recipe into the folds")
    for link in rewiring.cut:
        RemoveLinkCommand(scheme, link.handle, parent=step)
    for source, output, sink, port in rewiring.made:
        start = next(each for each in source.handle.output_channels() if each.id == output)
        end = next(each for each in sink.handle.input_channels() if each.id == port)
        AddLinkCommand(scheme, SchemeLink(source.handle, start, sink.handle, end), parent=step)
    editor = editor_of(scheme)
    (QUndoStack() if editor is None else editor.undoStack()).push(step)
