"""The vote plot: a row for each sample, and a histogram of the members' outputs for each class."""

from collections.abc import Callable

import numpy as np
from AnyQt.QtCore import QRect, QRectF, QSize, Qt
from AnyQt.QtGui import QColor, QPainter, QPen

from ...core.arrays import Array
from ...predictions.decision import REASONS, Refusal
from ...studies.sample_votes import SampleVotes, Verdict
from .drawing import CENTRE, GAP, RIGHT, line_height, text_width, tooltip, write
from .grid import HEADER, Grid
from .theme import AMBER, BLUE, GREEN, RED, WHITE, Theme, blend, translucent

BINS = 10
CLASSES_KEPT_IN_VIEW = 2
# The last of the four columns of text.
REASON, REASON_TITLE = 3, "Why Unknown"
CALLED, MISCALLED, UNCONFIRMED = "called", "miscalled", "unconfirmed"
MISSED, OTHER = "missed", "other"
UNFAMILIAR_SIGN = "◆"
# Signs say what colours say, for readers and printers without colour.
SIGNS = {
    Verdict.RIGHT: ("✓", GREEN, "right"),
    Verdict.WRONG: ("✗", RED, "wrong"),
    Verdict.REFUSED: ("?", AMBER, "refused"),
    Verdict.UNCHECKED: ("", GREEN, ""),
}


def paint_box(painter: QPainter, box: QRect, role: str, theme: Theme) -> QColor:
    """A call is solid if right, striped if wrong, hollow if unconfirmed. Returns its ink."""
    fills = {
        CALLED: GREEN,
        MISCALLED: GREEN,
        MISSED: RED,
        UNCONFIRMED: blend(theme.paper, GREEN, 0.15),
    }
    painter.fillRect(box, fills.get(role) or theme.shade(0.1))
    painter.setBrush(Qt.NoBrush)
    if role == MISCALLED:
        painter.save()
        painter.setClipRect(box, Qt.IntersectClip)
        painter.setPen(QPen(RED, 5))
        for left in range(box.left() - box.height(), box.right(), 12):
            painter.drawLine(left, box.bottom() + 2, left + box.height(), box.top() - 2)
        painter.restore()
    if role == UNCONFIRMED:
        painter.setPen(QPen(theme.as_text(GREEN), 1))
        painter.drawRect(box.adjusted(0, 0, -1, -1))
        return theme.as_text(GREEN)
    if role == MISSED:
        painter.setPen(QPen(theme.ink, 2, Qt.DashLine))
        painter.drawRect(box)
    return theme.shade(0.55) if role == OTHER else WHITE


def _capped(widths: Array, room: int) -> Array:
    """With the widest cut down until all fit, but to no less than a letter or two."""
    most = widths.max()
    while most > line_height() and widths.clip(max=most).sum() > room:
        most -= 1
    return widths.clip(max=most)


class VoteGrid(Grid):
    def __init__(
        self, samples: SampleVotes, order: Array, name_of: Callable[[int], str], selected: Array
    ) -> None:
        self.samples, self.order, self._name_of = samples, order, name_of
        self.rows, self.columns = len(order), len(samples.classes)
        self.selected = selected[order, None]
        line = line_height()
        names = ["Sample", *(name_of(row) for row in range(min(len(selected), 200)))]
        names.append(name_of(len(selected) - 1))
        name_width = min(max(text_width(name, bold=False) for name in names), 12 * line)
        widest = max(map(text_width, samples.classes), default=0)
        call_width = min(max(3 * widest + text_width(",  or "), text_width("Unknown")), 12 * line)
        box_width = min(max(widest + 2 * GAP, 6 * line), 10 * line)
        self._least_box_width = max(widest + 2 * GAP, 4 * line)
        watched = samples.watched
        self._of = "of the leader" if watched is None else f"of {samples.classes[watched]}"
        probability_width = max(
            text_width("Probability"), min(text_width(self._of, bold=False), 8 * line)
        )
        present = np.flatnonzero(np.bincount(samples.votes.refusals)).tolist()
        reasons = [REASONS[Refusal(each)] for each in present if each]
        reason_width = max((text_width(each, bold=False) for each in reasons), default=0)
        reason_width = reason_width and max(reason_width, text_width(REASON_TITLE)) + 2 * GAP
        texts = name_width + GAP, call_width + GAP, probability_width + GAP, reason_width
        self._wanted_widths = np.array([*texts, *[box_width] * CLASSES_KEPT_IN_VIEW])
        self._margins = line + 3 * GAP
        self.wanted_width = int(self._wanted_widths.sum()) + self._margins
        self.fit(self.wanted_width)

    def fit(self, width: int) -> None:
        """The columns of text never scroll, so the widest give way until the votes can be seen."""
        line, wanted = line_height(), self._wanted_widths.copy()
        room = width - self._margins
        if _capped(wanted, room)[REASON] < min(wanted[REASON], text_width(REASON_TITLE)):
            wanted[REASON] = 0  # tooltips still give it
        widths = _capped(wanted, room).tolist()
        texts, box_width = widths[:-CLASSES_KEPT_IN_VIEW], widths[-1]
        if self._least_box_width <= (share := (room - sum(texts)) // max(1, self.columns)):
            box_width = min(box_width, share)  # every class is then in view
        self._name_width, self._call_width, self._probability_width, self._reason_width = texts
        self.corner = QSize(sum(texts) + self._margins, 2 * line + 4)
        self.cell = QSize(box_width, line + 10)

    def paint_cell(
        self, painter: QPainter, rect: QRect, row: int, column: int, theme: Theme
    ) -> None:
        if row == HEADER:
            self._paint_header(painter, rect, column, theme)
            return
        if self.samples.verdicts[self.order[row]] == Verdict.WRONG:
            painter.fillRect(rect, translucent(RED, 0.2))
        if self.selected[row, 0]:
            painter.fillRect(rect, translucent(BLUE, 0.4))
        if column == HEADER:
            self._paint_call(painter, rect, self.order[row], theme)
        else:
            self._paint_votes(painter, rect.adjusted(3, 2, -3, -2), self.order[row], column, theme)

    def _call_parts(self, rect: QRect) -> list[QRect]:
        """The places of a sample's name, sign, call, probability and reason."""
        widths = self._name_width, line_height() + GAP, self._call_width, self._probability_width
        lefts = np.cumsum([rect.left() + GAP, *widths]).tolist()
        lefts[-1] += 2 * GAP
        pairs = zip(lefts, (*widths, self._reason_width), strict=True)
        return [QRect(left, rect.top(), width, rect.height()) for left, width in pairs]

    def _histogram_of(self, box: QRect) -> QRect:
        """The box without the place for its number of votes."""
        return box.adjusted(4, 2, -text_width(str(self.samples.votes.members)) - GAP - 2, -2)

    def _paint_header(self, painter: QPainter, rect: QRect, column: int, theme: Theme) -> None:
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, theme.shade(0.25))
        title = QRect(rect.left(), rect.top() + 2, rect.width(), line_height())
        if column == HEADER:
            name, _, call, probability, reason = self._call_parts(title)
            write(painter, name.adjusted(0, 0, 2 * GAP, 0), "Sample", theme.ink, bold=True)
            write(painter, call, "Call", theme.ink, bold=True)
            write(painter, probability, "Probability", theme.ink, RIGHT, bold=True)
            below = probability.translated(0, line_height())
            write(painter, below, self._of, theme.shade(0.6), RIGHT)
            write(painter, reason, REASON_TITLE if self._reason_width else "", theme.ink, bold=True)
            return
        write(
            painter,
            title.adjusted(3, 0, -3, 0),
            self.samples.classes[column],
            theme.ink,
            CENTRE,
            True,
        )
        axis = self._histogram_of(title.adjusted(3, -2, -3, 2)).translated(0, line_height())
        write(painter, axis, "0", theme.shade(0.6))
        write(painter, axis, "1", theme.shade(0.6), RIGHT)

    def _paint_call(self, painter: QPainter, rect: QRect, sample: int, theme: Theme) -> None:
        samples = self.samples
        verdict = Verdict(samples.verdicts[sample])
        sign, colour, _ = SIGNS[verdict]
        if samples.votes.vetoes[sample] == Refusal.UNFAMILIAR:
            sign = UNFAMILIAR_SIGN
        name, mark, call, probability, reason = self._call_parts(rect)
        write(painter, probability, f"{samples.probabilities[sample]:.1%}", theme.ink, RIGHT)
        write(painter, reason, REASONS.get(samples.votes.refusals[sample], ""), theme.ink)
        write(painter, name, self._name_of(sample), theme.ink)
        write(painter, mark, sign, theme.as_text(colour), CENTRE, bold=True)
        trouble = verdict in (Verdict.WRONG, Verdict.REFUSED)
        ink = theme.as_text(colour) if trouble else theme.ink
        running = samples.running(sample) if verdict == Verdict.REFUSED else ""
        write(painter, call, running or samples.name_of(samples.calls[sample]), ink, bold=trouble)

    def role_of(self, sample: int, code: int) -> str:
        if self.samples.calls[sample] == code:
            by_verdict = {Verdict.WRONG: MISCALLED, Verdict.UNCHECKED: UNCONFIRMED}
            return by_verdict.get(self.samples.verdicts[sample], CALLED)
        return MISSED if self.samples.truth[sample] == code else OTHER

    def _paint_votes(
        self, painter: QPainter, box: QRect, sample: int, code: int, theme: Theme
    ) -> None:
        role, votes = self.role_of(sample, code), self.samples.votes
        ink = paint_box(painter, box, role, theme)
        if code >= votes.outputs.shape[2]:
            return  # a true class that the model does not know
        bins = np.clip((votes.outputs[:, sample, code] * BINS).astype(int), 0, BINS - 1)
        area = QRectF(self._histogram_of(box))
        step = area.width() / BINS
        painter.fillRect(
            QRectF(area.left(), area.bottom() - 1, area.width(), 1), translucent(ink, 0.4)
        )
        for place, count in enumerate(np.bincount(bins).tolist()):
            if count:
                height = 2 + (area.height() - 2) * count / votes.members
                bar = QRectF(area.left() + place * step, area.bottom() - height, step - 1, height)
                painter.fillRect(bar, ink)
        if count := votes.counts[sample, code]:
            colour = theme.ink if role == OTHER else ink
            write(
                painter,
                box.adjusted(0, 0, -4, 0),
                str(count),
                colour,
                RIGHT,
                role not in (OTHER, MISSED),
            )

    def describe(self, row: int, column: int) -> str:
        if row == HEADER:
            return tooltip([self.samples.classes[column], "Members' outputs, from 0 to 1"])
        return tooltip([self._name_of(self.order[row]), *self.samples.explain(self.order[row])])


class VoteLegend:
    _BOXES = (
        (CALLED, "right call"),
        (MISCALLED, "wrong call"),
        (UNCONFIRMED, "call, truth unknown"),
        (MISSED, "true class, not called"),
    )
    _NOTE = "Bars: the members' outputs, from 0 to 1. Numbers: votes."

    def _items(self) -> list[tuple[str, QColor | None, str]]:
        signs = [entry for entry in SIGNS.values() if entry[0]]
        signs.append((UNFAMILIAR_SIGN, AMBER, "unfamiliar"))
        return [*((role, None, text) for role, text in self._BOXES), *signs, ("", None, self._NOTE)]

    def _places(self, width: int) -> list[tuple[int, int]]:
        places, left, top = [], 0, 2
        for key, _, text in self._items():
            needed = text_width(text, bold=False) + (line_height() + GAP if key else 0)
            if left and left + needed > width:
                left, top = 0, top + line_height() + 4
            places.append((left, top))
            left += needed + 2 * GAP
        return places

    def width(self) -> int:
        return text_width(self._NOTE)

    def height(self, width: int) -> int:
        return self._places(width)[-1][1] + line_height() + 2

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        line = line_height()
        for (key, colour, text), place in zip(
            self._items(), self._places(rect.width()), strict=True
        ):
            swatch = QRect(rect.left() + place[0] + 1, rect.top() + place[1], line, line)
            if colour is not None:
                write(painter, swatch, key, theme.as_text(colour), CENTRE, bold=True)
            elif key:
                paint_box(painter, swatch.adjusted(0, 1, 0, -1), key, theme)
            left = swatch.left() + (line + GAP - 2 if key else 0)
            write(painter, QRect(left, swatch.top(), text_width(text), line), text, theme.ink)
