"""A Score Report's table of scores, and its forest plot of subgroups."""

import numpy as np

from ...core.messages import DASH
from ...scores.metrics import METRICS
from ...studies.score_report import ScoreReport, score_label, score_text
from .fold_figures import Column, ScoreTable
from .standings import IntervalPlot, IntervalRow
from .theme import held_out_colour, held_out_label

MEANINGS = {
    "auc": "A case outranks another sample",
    "average_precision": "PPV, over all thresholds",
    "sensitivity": "Cases that are caught",
    "specificity": "Others that are cleared",
    "ppv": "Alarms that are right",
    "npv": "All-clears that are right",
    "accuracy": "Samples that are right",
    "balanced_accuracy": "The same, classes alike",
    "coverage": "Samples that get a call",
    "brier": "Error of the risks; 0 is best",
    "log_loss": "The same, harsher",
    "calibration_slope": "Under 1: risks too extreme",
    "calibration_intercept": "0 is best, with a slope of 1",
    "r2": "Variation explained",
    "rmse": "Typical error",
    "mae": "Mean size of an error",
}


def score_table(report: ScoreReport) -> ScoreTable:
    """A score that has leaked gets no interval."""
    leaks, cells, guesses = report.rows.leaks, [], []
    for name, estimate in report.items():
        text, guess = score_text(name), report.baseline(name)
        cells.append(text(estimate.value) if leaks and estimate.samples else estimate.text(text))
        guesses.append(DASH if np.isnan(guess) else text(guess))
    title = held_out_label("Score", leaks) if leaks else "Score (95% interval)"
    columns = [
        Column(title, cells, held_out_colour(leaks)),
        Column("Guessing", guesses),
        Column("What it is", [MEANINGS[name] for name in report]),
    ]
    return ScoreTable(list(map(score_label, report)), columns)


def forest_plot(report: ScoreReport, name: str, chosen: int | None = None) -> IntervalPlot:
    groups = [*report.subgroups.items(), ("All", report)]
    rows = [IntervalRow(group, own[name], own.size) for group, own in groups]
    leaks, perfect = report.rows.leaks, METRICS[name].perfect if name in METRICS else None
    title = f"{held_out_label(score_label(name), leaks)} by '{report.by}', with 95% intervals"
    return IntervalPlot(rows, score_text(name), title, report[name].value, leaks, perfect, chosen)
