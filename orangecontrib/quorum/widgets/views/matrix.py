"""The confusion matrix: cells, headers with checkboxes, recall and precision, and the figures."""

import csv
import io
from functools import cache

import numpy as np
from AnyQt.QtCore import QRect, QSize, Qt
from AnyQt.QtGui import QColor, QPainter, QPen

from ...core.arrays import Array
from ...core.messages import DASH, amount
from ...data.names import UNKNOWN_NAME
from ...scores.confusion import Confusion
from ...scores.figures import Ratio
from .bars import Bar, Bars, Facts, error_bar, interval_text
from .drawing import CENTRE, GAP, LEFT, RIGHT, line_height, text_width, tooltip, write
from .grid import HEADER, Grid
from .theme import AMBER, BLUE, GREEN, PRINT, RED, WHITE, Theme, blend

INTERVAL = "95% interval"
SHOWN = {"counts": "Counts", "observed": "Shares of observed", "predicted": "Shares of predicted"}


def accuracy_bars(confusion: Confusion) -> Bars:
    return Bars([Bar.plain("Accuracy", confusion.correct, GREEN), error_bar("Error", confusion)])


def _percent(share: float | None) -> str:
    return DASH if share is None else Ratio(share, 1).percent


def further_facts(confusion: Confusion, positive: int = 0, prevalence: float = 0) -> Facts:
    """With two classes and a `prevalence` of the positive one, the predictive values too."""
    facts = [
        ("Accuracy, 95% interval", interval_text(confusion)),
        ("Coverage", str(confusion.called)),
        ("Majority baseline", str(confusion.majority)),
        ("Accuracy when called", str(confusion.correct_when_called)),
        ("Balanced accuracy", _percent(confusion.balanced_accuracy)),
    ]
    if confusion.outsiders_refused.whole:
        facts.append(("Unknown or untrained, refused", str(confusion.outsiders_refused)))
    if prevalence and len(confusion.classes) == 2:
        for kind, code, share in (
            ("Positive", positive, prevalence),
            ("Negative", 1 - positive, 1 - prevalence),
        ):
            estimate = confusion.predictive_value(code, share)
            text = estimate.text(_percent) if estimate else DASH
            facts.append((f"{kind} predictive value at {100 * prevalence:g}%", text))
    return Facts(facts)


def as_clipboard_text(rows: list[list[str]]) -> str:
    """Tab-separated. A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(
        [f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


class MatrixGrid(Grid):
    """After the classes and Unknown come recalls and precisions, and then their 95% intervals."""

    def __init__(self, confusion: Confusion, shown: str, selected: Array) -> None:
        self.confusion, self.selected, self._shown = confusion, selected, shown
        self.names = (*confusion.classes, UNKNOWN_NAME)
        self.rows = self.columns = len(self.names) + 2
        self._interval = cache(confusion.class_interval)
        self._ticked = confusion.ticked
        self._margins = confusion.precisions, confusion.recalls
        self._totals = confusion.counts.sum(axis=0), confusion.counts.sum(axis=1)
        line, widest = line_height(), max(map(text_width, self.names))
        numbers = text_width("{0}/{0}".format(amount(max(map(np.max, self._totals)))), bold=False)
        self.cell = QSize(max(min(widest, 6 * line), numbers) + 2 * GAP, 2 * line + GAP)
        header = min(max(widest + line + GAP, text_width(INTERVAL) + line), 11 * line)
        self.corner = QSize(header + 2 * GAP, 2 * line + 2 * GAP)

    def text(self, row: int, column: int) -> str:
        count = self.confusion.counts[row, column]
        if self._shown == "counts":
            return amount(count)
        whole = self._totals[1][row] if self._shown == "observed" else self._totals[0][column]
        return Ratio(count, whole).percent

    def _margin(self, row: int, column: int) -> Ratio | None:
        ratios = self._margins[column >= len(self.names)]
        return ratios[min(row, column)] if min(row, column) < len(ratios) else None

    def _ends(self, code: int, of_precision: bool) -> list[str]:
        interval = self._interval(code, of_precision) if code < len(self.names) - 1 else None
        return [f"{interval.low:.0%} to", f"{interval.high:.0%}"] if interval else ["", ""]

    def as_rows(self) -> list[list[str]]:
        """The matrix as text, headers included."""
        size = len(self.names)
        recalls, precisions = ([*map(str, ratios), ""] for ratios in self._margins[::-1])
        ends = [
            [" ".join(self._ends(at, side)).strip() for at in range(size)] for side in (False, True)
        ]
        return [
            ["Observed \\ Predicted", *self.names, "Recall", INTERVAL],
            *(
                [
                    name,
                    *(self.text(row, column) for column in range(size)),
                    recalls[row],
                    ends[0][row],
                ]
                for row, name in enumerate(self.names)
            ),
            ["Precision", *precisions, "", ""],
            [INTERVAL, *ends[1], "", ""],
        ]

    def paint_cell(
        self, painter: QPainter, rect: QRect, row: int, column: int, theme: Theme
    ) -> None:
        upper = QRect(
            rect.left() + 3, rect.center().y() - line_height(), rect.width() - 6, line_height()
        )
        lower = upper.translated(0, line_height())
        if row == column == HEADER:
            write(painter, upper, "Predicted →", theme.shade(0.7), RIGHT)
            write(painter, lower.adjusted(3, 0, 0, 0), "Observed ↓", theme.shade(0.7))
        elif row == HEADER:
            self._paint_header(painter, column, self.confusion.ticked_columns, upper, lower, theme)
        elif column == HEADER:
            box = QRect(rect.left() + GAP, rect.top(), line_height(), rect.height())
            label = rect.adjusted(line_height() + 2 * GAP, 0, 0, 0)
            self._paint_header(painter, row, self.confusion.ticked_rows, label, box, theme)
        elif max(row, column) < len(self.names):
            self._paint_count(painter, rect.adjusted(1, 1, -1, -1), row, column, theme)
        elif max(row, column) > len(self.names):
            ends = self._ends(min(row, column), row > column)
            for place, text in zip((upper, lower), ends, strict=True):
                write(painter, place, text, theme.shade(0.7), CENTRE)
        elif ratio := self._margin(row, column):
            write(painter, upper, ratio.percent, theme.ink, CENTRE)
            if ratio.whole:
                write(
                    painter,
                    lower,
                    f"{amount(ratio.part)}/{amount(ratio.whole)}",
                    theme.shade(0.6),
                    CENTRE,
                )

    def _paint_header(
        self, painter: QPainter, place: int, ticks: Array, label: QRect, box: QRect, theme: Theme
    ) -> None:
        of_column = ticks is self.confusion.ticked_columns
        align = CENTRE if of_column else LEFT
        if place > len(self.names) and of_column:
            for part, text in zip((label, box), INTERVAL.split(), strict=True):
                write(painter, part, text, theme.shade(0.7), align)
            return
        if place >= len(self.names):
            title = "Recall" if of_column else ("Precision", INTERVAL)[place - len(self.names)]
            write(painter, label, title, theme.shade(0.7), align)
            return
        ink = theme.ink if ticks[place] else theme.shade(0.5)
        write(painter, label, self.names[place], ink, align, bold=True)
        square = QRect(0, 0, line_height() - 3, line_height() - 3)
        square.moveCenter(box.center())
        painter.setPen(theme.shade(0.55))
        painter.setBrush(Qt.NoBrush)
        painter.drawRect(square)
        if ticks[place]:
            write(painter, square.adjusted(-3, -3, 4, 4), "✓", theme.ink, CENTRE, bold=True)

    def _colours(self, row: int, column: int, theme: Theme) -> tuple[QColor, QColor]:
        if not self._ticked[row, column]:
            return theme.shade(0.03), theme.shade(0.55)
        if not self.confusion.counts[row, column]:
            return blend(theme.shade(0.08), GREEN, 0.2 * (row == column)), theme.shade(0.5)
        if row == column:
            return GREEN, WHITE
        return (AMBER, PRINT.ink) if column == len(self.names) - 1 else (RED, WHITE)

    def _paint_count(
        self, painter: QPainter, box: QRect, row: int, column: int, theme: Theme
    ) -> None:
        paper, ink = self._colours(row, column, theme)
        painter.fillRect(box, paper)
        write(
            painter,
            box,
            self.text(row, column),
            ink,
            CENTRE,
            bool(self.confusion.counts[row, column]),
        )
        if self.selected[row, column]:
            painter.setBrush(Qt.NoBrush)
            for colour, inset in ((theme.paper, 3), (BLUE, 1)):
                painter.setPen(QPen(colour, 3, join=Qt.MiterJoin))
                painter.drawRect(box.adjusted(inset, inset, -inset - 1, -inset - 1))

    def describe(self, row: int, column: int) -> str | None:
        size = len(self.names)
        if HEADER in (row, column):
            place = max(row, column)
            return (
                tooltip([self.names[place], "Click to count it or not"]) if place < size else None
            )
        if max(row, column) < size:
            count = Ratio(self.confusion.counts[row, column], self._totals[1][row])
            names = f"Observed: {self.names[row]}", f"Predicted: {self.names[column]}"
            return tooltip([*names, f"Share of the row: {count}"])
        ratio = self._margin(row, column)
        kind = "Recall" if column >= size else "Precision"
        return tooltip([f"{kind} of {self.names[min(row, column)]}: {ratio}"]) if ratio else None
