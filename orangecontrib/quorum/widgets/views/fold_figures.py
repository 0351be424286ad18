"""One learner's figures from a cross-validation: bars for classes, and a table for a number."""

from collections.abc import Sequence
from dataclasses import dataclass

from AnyQt.QtCore import QRect
from AnyQt.QtGui import QColor, QPainter

from ...studies.compare import every_score
from ...studies.remarks import group_scores
from ...studies.study import Study
from ...studies.validate import ClassifierResult, Validation
from .bars import Bar, Bars, error_target_text, interval_text, reached_text
from .drawing import GAP, line_height, text_width, write
from .theme import BLUE, ORANGE, Theme, held_out_colour, held_out_label

# Under this, two more bars would look just like the others. The text gives the count.
SHARE_REFUSED_TO_DRAW = 0.02
_OF_CLASSES = "A refusal counts as an error. Training figures pool the training rows of all folds."
_OF_A_NUMBER = (
    "R² is the share of the variation that is explained, and is under 0 for a model that does "
    "worse than the mean. RMSE and MAE are typical errors, in the target's units."
)


@dataclass(frozen=True)
class Column:
    title: str
    cells: list[str]
    colour: QColor | None = None


class ScoreTable:
    """A row for each of the `names`."""

    def __init__(self, names: list[str], columns: Sequence[Column]) -> None:
        self._names, self._columns = names, columns

    def facts(self) -> list[tuple[str, str]]:
        return [
            (f"{name}, {column.title[0].lower()}{column.title[1:]}", cell)
            for column in self._columns
            for name, cell in zip(self._names, column.cells, strict=True)
        ]

    def first_column(self) -> list[tuple[str, str]]:
        return list(zip(self._names, self._columns[0].cells, strict=True))

    def _laid_out(self) -> list[tuple[Column, int]]:
        columns = Column("", self._names), *self._columns
        return [(c, max(map(text_width, [c.title, *c.cells])) + 3 * GAP) for c in columns]

    def width(self) -> int:
        return sum(width for _, width in self._laid_out())

    def height(self, _width: int) -> int:
        return (len(self._names) + 1) * (line_height() + 4)

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        left, step = rect.left(), line_height() + 4
        for place, (column, width) in enumerate(self._laid_out()):
            colour = theme.as_text(column.colour) if column.colour else theme.ink
            write(painter, QRect(left, rect.top(), width, step), column.title, colour, bold=True)
            for row, cell in enumerate(column.cells, start=1):
                area = QRect(left, rect.top() + row * step, width, step)
                write(painter, area, cell, theme.ink, bold=place < 2)
            left += width
        painter.fillRect(
            rect.left(), rect.top() + step - 1, left - rect.left(), 1, theme.shade(0.3)
        )


def other_score_bars(study: Study) -> list[Bar]:
    counted = ((each.label, each.headline.count) for each in study.other_scores)
    return [Bar.plain(f"Held-out, {label}", count, ORANGE) for label, count in counted if count]


def class_figures(study: Validation, result: ClassifierResult) -> tuple[Bars, str]:
    """The bars, and what explains them."""
    assert result.training is not None
    colour, held_out = held_out_colour(study.leaks), result.held_out
    bars = [
        Bar.plain("Training accuracy", result.training.correct, BLUE),
        Bar.plain(held_out_label("Held-out accuracy", study.leaks), held_out.correct, colour),
        # Other splits are measured with the first learner.
        *(other_score_bars(study) if result is study.results[0] else []),
        Bar.plain("Majority baseline", held_out.majority),
    ]
    if (held_out.refused.value or 0) >= SHARE_REFUSED_TO_DRAW:
        bars.append(Bar.plain("Held-out coverage", held_out.called, colour))
        bars.append(Bar.plain("Held-out, forced calls", result.forced, colour))
    if study.leaks:
        return Bars(bars), _OF_CLASSES
    lines = [
        f"Held-out accuracy, 95% interval: {interval_text(held_out)}. {_OF_CLASSES}",
        error_target_text(held_out) if held_out.refused.part else "",
        reached_text(held_out, result.predictions.votes.error_target),
        group_scores(study.planned, result.repeats[0]),
    ]
    return Bars(bars), "\n".join(filter(None, lines))


def number_figures(study: Validation, learner: int) -> tuple[ScoreTable, str]:
    """The table, and what explains it. A score that has leaked gets no interval."""
    result, scores = study.results[learner], every_score(study)
    assert result.on_training is not None
    metrics = [each.metric for each in scores]
    held_out = [
        each.metric.text(each.scores[learner]) if study.leaks else each.score_text(learner)
        for each in scores
    ]
    columns = [
        Column(held_out_label("Held-out", study.leaks), held_out, held_out_colour(study.leaks)),
        Column("Training", [each.text(each.of(result.on_training)) for each in metrics], BLUE),
        Column("Guessing the training mean", [m.text(m.of(study.baseline)) for m in metrics]),
    ]
    lines = [_OF_A_NUMBER]
    if not study.leaks:
        lines[0] = f"In brackets are 95% intervals, from {scores[0].samples}. {_OF_A_NUMBER}"
        lines.append(group_scores(study.planned, result.repeats[0]))
    return ScoreTable([each.label for each in metrics], columns), "\n".join(filter(None, lines))
