"""Figures as labelled bars, and as a table of text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from AnyQt.QtCore import QRect
from AnyQt.QtGui import QColor, QPainter

from ...core.messages import DASH, amount, counted
from ...predictions.decision import ErrorTarget
from ...scores.confusion import Confusion
from ...scores.figures import Ratio
from .drawing import GAP, line_height, text_width, write
from .theme import AMBER, RED, Theme

# The worst come first.
MOST_CLASSES_LISTED = 5


def interval_text(confusion: Confusion) -> str:
    if (interval := confusion.accuracy_interval) is None:
        return DASH
    text = f"{interval.low:.0%} to {interval.high:.0%}"
    if interval.samples == round(confusion.correct.whole):
        return text
    return f"{text}, from {counted(interval.samples, 'independent sample')}"


@dataclass(frozen=True)
class Bar:
    label: str
    figure: Ratio
    segments: Sequence[tuple[Ratio, QColor | None]]
    remark: str = ""

    @classmethod
    def plain(cls, label: str, figure: Ratio, colour: QColor | None = None) -> "Bar":
        return cls(label, figure, [(figure, colour)])

    @property
    def text(self) -> str:
        return f"{self.figure}{self.remark}"


def error_bar(label: str, confusion: Confusion) -> Bar:
    wrong, refused = confusion.wrong, confusion.refused
    split = f": {amount(wrong.part)} wrong, {amount(refused.part)} refused" if wrong.whole else ""
    return Bar(label, confusion.errors, [(wrong, RED), (refused, AMBER)], split)


class Bars:
    def __init__(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self._labels = min(max(text_width(bar.label) for bar in bars), 20 * line_height()) + GAP
        self._texts = max(text_width(bar.text, bold=False) for bar in bars) + 2 * GAP

    def facts(self) -> list[tuple[str, str]]:
        return [(bar.label, bar.text) for bar in self.bars]

    def width(self) -> int:
        return self._labels + 10 * line_height() + self._texts

    def height(self, _width: int) -> int:
        return len(self.bars) * (line_height() + GAP)

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        length = max(40, rect.width() - self._labels - self._texts)
        for place, bar in enumerate(self.bars):
            top, height = rect.top() + place * (line_height() + GAP), line_height() + 2
            write(
                painter,
                QRect(rect.left(), top, self._labels, height),
                bar.label,
                theme.ink,
                bold=True,
            )
            left = rect.left() + self._labels
            painter.fillRect(left, top, length, height, theme.shade(0.12))
            write(
                painter, QRect(left + length + GAP, top, self._texts, height), bar.text, theme.ink
            )
            filled = 0.0
            for share, colour in bar.segments:
                start, filled = round(filled), filled + length * (share.value or 0)
                painter.fillRect(
                    left + start, top, round(filled) - start, height, colour or theme.shade(0.5)
                )


def error_target_text(confusion: Confusion) -> str:
    """What a rule of refusal gives, and what it costs."""
    text = f"Called wrongly: {confusion.wrong}. Refused: {confusion.refused}."
    if (interval := confusion.error_interval_when_called) is None:
        return text
    called, ends = confusion.correct_when_called, f"{interval.low:.0%} to {interval.high:.0%}"
    wrong = Ratio(called.whole - called.part, called.whole)
    return f"{text} Among calls, {wrong.percent} are wrong (95% interval: {ends})."


def reached_text(confusion: Confusion, target: ErrorTarget | None) -> str:
    """An error target beside what was reached. Nothing without one."""
    if target is None:
        return ""
    counts = confusion.counts[:-1]
    wrong, sizes = counts[:, :-1].sum(axis=1) - counts.diagonal(), counts.sum(axis=1)
    reached = str(Ratio(wrong.sum(), sizes.sum()))
    if target.per_class:
        worst = np.argsort(-wrong / np.maximum(sizes, 1e-9), kind="stable")[:MOST_CLASSES_LISTED]
        reached = ", ".join(
            f"{Ratio(wrong[code], sizes[code])} of '{confusion.classes[code]}'"
            for code in worst
            if sizes[code]
        )
    return f"Error target: at most {target}, on average. Called wrongly here: {reached}."


class Facts:
    """Names and values, in two columns where there is room."""

    def __init__(self, facts: Sequence[tuple[str, str]]) -> None:
        self.facts = facts
        self._widths = [
            max(text_width(f"{name}: {value}", bold=False) for name, value in facts[side::2])
            for side in range(2)
        ]

    def _columns(self, width: int) -> int:
        return 2 if width >= self.width() else 1

    def width(self) -> int:
        return sum(self._widths) + 4 * GAP

    def height(self, width: int) -> int:
        return -(-len(self.facts) // self._columns(width)) * (line_height() + 2)

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        for place, (name, value) in enumerate(self.facts):
            row, side = divmod(place, self._columns(rect.width()))
            left = rect.left() + side * (self._widths[0] + 4 * GAP)
            cell = QRect(
                left, rect.top() + row * (line_height() + 2), rect.right() - left, line_height()
            )
            write(painter, cell, f"{name}: {value}", theme.ink)
