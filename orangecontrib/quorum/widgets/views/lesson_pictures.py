"""The pictures that a lesson's step can show: folds, and a leak."""

from AnyQt.QtCore import QRect
from AnyQt.QtGui import QPainter

from .drawing import CENTRE, GAP, Drawing, Paragraph, line_height, write
from .theme import BLUE, ORANGE, PURPLE, WHITE, Theme

FOLDS = 5


class _Round:
    """One turn of a cross-validation: the rows as blocks, of which one is tested."""

    def __init__(self, tested: int) -> None:
        self._tested = tested

    def width(self) -> int:
        return 16 * line_height()

    def height(self, _width: int) -> int:
        return line_height() + 2

    def paint(self, painter: QPainter, rect: QRect, _theme: Theme) -> None:
        step = rect.width() // FOLDS
        for fold in range(FOLDS):
            block = QRect(rect.left() + fold * step, rect.top(), step - 2, rect.height())
            painter.fillRect(block, ORANGE if fold == self._tested else BLUE)
            write(painter, block, "test" if fold == self._tested else "train", WHITE, CENTRE)


class _Choice(_Round):
    """A bracket over the folds that a choice of columns has seen."""

    def __init__(self, folds_seen: int) -> None:
        self._folds_seen = folds_seen

    def height(self, _width: int) -> int:
        return line_height() + 2 * GAP

    def paint(self, painter: QPainter, rect: QRect, _theme: Theme) -> None:
        colour = PURPLE if self._folds_seen == FOLDS else BLUE
        length = rect.width() // FOLDS * self._folds_seen - 2
        words = QRect(rect.left(), rect.top(), length, line_height())
        write(painter, words, "columns are chosen here", colour, CENTRE, bold=True)
        top = rect.bottom() - GAP
        painter.fillRect(rect.left(), top, length, 2, colour)
        for left in (rect.left(), rect.left() + length - 2):
            painter.fillRect(left, top, 2, GAP + 1, colour)


def lesson_picture(name: str) -> list[Drawing]:
    """Nothing for no name."""
    last = _Round(FOLDS - 1)
    pictures: dict[str, list[Drawing]] = {
        "folds": [_Round(fold) for fold in range(FOLDS)],
        "leak": [_Choice(FOLDS), last, Paragraph(" "), _Choice(FOLDS - 1), last],
    }
    return pictures.get(name, [])
