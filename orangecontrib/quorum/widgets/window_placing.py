"""Keeping a lesson's windows clear of its guide, and of each other, on a small screen."""

from AnyQt.QtCore import QObject, QRect, QSize
from AnyQt.QtGui import QGuiApplication
from AnyQt.QtWidgets import QApplication, QWidget
from Orange.widgets.widget import OWWidget


class WindowPlacer(QObject):
    """While the guide shows, a widget that opens goes beside it, and beside the last one used.

    Orange opens every window in the middle of the screen. One that the user moves stays there.
    """

    def __init__(self, guide: QWidget) -> None:
        super().__init__(guide)
        self._guide = guide
        # The one that was used last comes last.
        self._open: list[OWWidget] = []
        QGuiApplication.instance().focusWindowChanged.connect(self._focus_changed)

    def _focus_changed(self) -> None:
        showing = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
        self._open = [each for each in self._open if each in showing]
        window = QApplication.activeWindow()
        if self._guide not in showing or not isinstance(window, OWWidget) or window is self._guide:
            return
        if window in self._open:
            self._open.remove(window)
        elif self._open:
            _share(self._free_area(), self._open[-1], window)
        else:
            _keep_inside(self._free_area(), window)
        self._open.append(window)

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


def _smallest(window: QWidget) -> QSize:
    border = window.frameGeometry().size() - window.size()
    return window.minimumSizeHint().expandedTo(window.minimumSize()) + border


def _share(area: QRect, first: QWidget, second: QWidget) -> None:
    """Side by side, or else one over the other. If neither fits, they take opposite corners."""
    one, other = QRect(area), QRect(area)
    least = _smallest(first), _smallest(second)
    wanted = first.frameGeometry().size(), second.frameGeometry().size()
    if sum(size.width() for size in least) <= area.width():
        one.setWidth(_first_share(area.width(), *([s.width() for s in e] for e in (least, wanted))))
        other.setLeft(one.right() + 1)
    elif sum(size.height() for size in least) <= area.height():
        heights = ([size.height() for size in sizes] for sizes in (least, wanted))
        one.setHeight(_first_share(area.height(), *heights))
        other.setTop(one.bottom() + 1)
    first.move(area.topLeft())
    second.move(area.bottomRight())
    _keep_inside(one, first)
    _keep_inside(other, second)
    first.raise_()  # the click on the canvas has put it behind
    second.raise_()


def _first_share(room: int, least: list[int], wanted: list[int]) -> int:
    return max(least[0], min(room * wanted[0] // sum(wanted), room - least[1]))
