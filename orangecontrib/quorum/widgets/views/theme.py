"""Colours that keep their meaning, and their contrast, in light and dark themes.

Green is right, red wrong and amber refused. Blue is training, orange held-out and purple leaked.
"""

from dataclasses import dataclass

from AnyQt.QtGui import QColor, QPalette

GREEN = QColor("#17663a")
RED = QColor("#c63d2f")
AMBER = QColor("#e0a030")
BLUE = QColor("#3b82c4")
ORANGE = QColor("#e07b28")
PURPLE = QColor("#8a4fb8")
WHITE = QColor("white")


def held_out_colour(leaked: bool) -> QColor:
    return PURPLE if leaked else ORANGE


def blend(start: QColor, end: QColor, share: float) -> QColor:
    parts = zip(start.getRgbF()[:3], end.getRgbF()[:3], strict=True)
    return QColor.fromRgbF(*(first + (last - first) * share for first, last in parts))


def translucent(colour: QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@dataclass(frozen=True)
class Theme:
    paper: QColor
    ink: QColor

    @classmethod
    def of(cls, palette: QPalette) -> "Theme":
        return cls(palette.color(QPalette.Base), palette.color(QPalette.Text))

    def shade(self, strength: float) -> QColor:
        """A grey between the paper (0) and the ink (1)."""
        return blend(self.paper, self.ink, strength)

    def as_text(self, colour: QColor) -> QColor:
        """The colour, moved towards the ink far enough to be read on the paper."""
        if self.paper.lightness() < 128:
            return blend(colour, self.ink, 0.5)
        return blend(colour, self.ink, 0.4) if colour == AMBER else colour


PRINT = Theme(WHITE, QColor("#202020"))


def held_out_label(label: str, leaked: bool) -> str:
    """Words say what the colour says."""
    return f"{label}, leaked" if leaked else label
