"""Keeping a lesson's windows clear of its guide, and of each other, on a small screen."""

import numpy as np
from AnyQt.QtCore import QObject, QRect, QSize, QTimer
from AnyQt.QtGui import QGuiApplication
from AnyQt.QtWidgets import QApplication, QMainWindow, QWidget
from Orange.widgets.widget import OWWidget

# A window that has just opened is still being placed by the desktop.
SETTLING_MILLISECONDS = 60


class WindowPlacer(QObject):
    """While the guide shows, a widget that opens goes beside it, and beside the last one used.

    Orange opens every window in the middle of the screen. One that the user moves stays there,
    until it is called up from the canvas and would cover the last one.
    """

    def __init__(self, guide: QWidget) -> None:
        super().__init__(guide)
        self._guide = guide
        # The one that was used last comes last.
        self._open: list[OWWidget] = []
        self._was_on_canvas = False
        self._timer = QTimer(self, singleShot=True, interval=SETTLING_MILLISECONDS)
        self._timer.timeout.connect(self._focus_changed)
        QGuiApplication.instance().focusWindowChanged.connect(self._focus_moves)

    def _focus_moves(self) -> None:
        self._timer.start()

    def _focus_changed(self) -> None:
        showing = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
        self._open = [each for each in self._open if each in showing]
        if (window := QApplication.activeWindow()) is None:
            return
        called_up, self._was_on_canvas = self._was_on_canvas, isinstance(window, QMainWindow)
        if self._guide not in showing or not isinstance(window, OWWidget) or window is self._guide:
            return
        is_new = window not in self._open
        self._open = [*(each for each in self._open if each is not window), window]
        self._arrange(self._open[-2:], is_new, called_up)

    def _arrange(self, windows: list[OWWidget], is_new: bool, called_up: bool) -> None:
        """The window in use comes last, after the one that was used before it, if any."""
        *before, frame = (each.frameGeometry() for each in windows)
        if is_new or (called_up and any(map(frame.intersects, before))):
            self._place(windows)
        if called_up:  # the click on the canvas has put the last one behind it
            for each in windows:
                each.raise_()

    def _place(self, windows: list[OWWidget]) -> None:
        for window in windows:
            window.resize(window.size().expandedTo(window.sizeHint()))  # if it was squeezed before
        if len(windows) == 1:
            _keep_inside(self._free_area(), *windows)
        else:
            _share(self._free_area(), *windows)

    def _free_area(self) -> QRect:
        """The wider side of the guide."""
        screen, guide = self._guide.screen().availableGeometry(), self._guide.frameGeometry()
        left, right = QRect(screen), QRect(screen)
        left.setRight(guide.left() - 1)
        right.setLeft(guide.right() + 1)
        return max(left, right, key=QRect.width)


def _keep_inside(area: QRect, window: QWidget) -> None:
    border = window.frameGeometry().size() - window.size()
    window.resize(window.size().boundedTo(area.size() - border))
    frame = window.frameGeometry()
    window.move(
        max(area.left(), min(frame.left(), area.right() + 1 - frame.width())),
        max(area.top(), min(frame.top(), area.bottom() + 1 - frame.height())),
    )


def _share(area: QRect, first: QWidget, second: QWidget) -> None:
    """Side by side, or one over the other, whichever squeezes them less.

    If they fit in neither way, they take opposite corners.
    """
    windows, one, other = (first, second), QRect(area), QRect(area)
    wanted = np.array([_sides(each.frameGeometry().size()) for each in windows])
    spare = np.array([_sides(each.size() - _smallest(each)) for each in windows]).clip(0)
    squeezes = (wanted.sum(axis=0) - _sides(area.size())) / spare.sum(axis=0).clip(1)
    if (squeeze := squeezes.min()) <= 1:
        width, height = (wanted[0] - squeeze * spare[0]).round().astype(int).tolist()
        if squeezes.argmin() == 0:
            one.setWidth(min(width, wanted[0, 0]))
            other.setLeft(one.right() + 1)
        else:
            one.setHeight(min(height, wanted[0, 1]))
            other.setTop(one.bottom() + 1)
    first.move(area.topLeft())
    second.move(area.bottomRight())
    _keep_inside(one, first)
    _keep_inside(other, second)


def _sides(size: QSize) -> tuple[int, int]:
    return size.width(), size.height()


def _smallest(window: QWidget) -> QSize:
    return window.minimumSizeHint().expandedTo(window.minimumSize())
