"""The methods paragraph of a Score Report, and the items of TRIPOD+AI that it covers."""

import numpy as np

from ..checks.finding import Grade
from ..predictions.predictions import PredictionKind
from ..studies.score_report import ScoreReport, p_text, score_name, score_text
from .methods import variables_text
from .pipeline import software

TRIPOD_SOURCE = (
    "The items are those of TRIPOD+AI (Collins et al. 2024, BMJ 385, e078378), in short. Fill in "
    "the checklist itself for a journal."
)
_WHOLE, _PART, _NOT = "Covered", "In part", "You add"


def cohort_methods(report: ScoreReport, compared: str) -> str:
    """`compared` names the score whose subgroups are told."""
    rows, predictions = report.rows, report.rows.predictions
    opening = {
        PredictionKind.held_out: "We evaluated a prediction model by cross-validation, on",
        PredictionKind.applied: "We applied a trained model, unchanged, to a cohort of",
    }.get(predictions.kind, "We evaluated a prediction model on")
    sentences = [f"{opening} {report.size}."]
    if rows.table is not None:
        scored = rows.table[report.answers.rows]
        sentences.append(variables_text(rows.target.name, scored, predictions.predictors))
    if left_out := len(rows.target) - len(report.answers.rows):
        sentences.append(f"Rows without an outcome or a prediction ({left_out:,}) were left out.")
    sentences.append(f"The model was: {predictions.pipeline or '[describe it]'}.")
    if rows.leaks:
        sentences.append("NO SCORE CAN BE REPORTED, because the evaluation leaks.")
        sentences += (each.text for each in rows.findings if each.grade is Grade.LEAK)
    else:
        sentences += _results(report, compared)
    return " ".join([*sentences, f"Software: {software()}."])


def _results(report: ScoreReport, compared: str) -> list[str]:
    told = [name for name in report if name not in ("accuracy", "balanced_accuracy", "coverage")]
    scores = "; ".join(
        f"{score_name(name)} {report[name].text(score_text(name))}"
        for name in told
        if report[name].samples
    )
    about = "" if report.positive is None else f" for '{report.classes[report.positive]}'"
    sentences = [f"Its scores{about}, with 95% intervals from independent samples, were: {scores}."]
    if report.positive is not None:
        sentences.append(
            "The calibration slope and intercept came from one logistic regression of the outcome "
            "on the predicted log odds. Net benefit was set beside treating all and treating none."
        )
        if (refused := report.confusion.refused).part:
            sentences.append(
                f"It answered Unknown for {refused}, which counted against sensitivity and "
                "specificity. Those samples kept their probabilities."
            )
    if report.subgroups:
        text = score_text(compared)
        each = (
            f"{own[compared].text(text)} for '{name}'" for name, own in report.subgroups.items()
        )
        sentences.append(f"By '{report.by}', the {score_name(compared)} was {', '.join(each)}.")
        if not np.isnan(p_value := report.p_of_difference(compared)):
            sentences.append(
                f"Cochran's test for a difference between these gave {p_text(p_value)}."
            )
    return sentences


def tripod_items(report: ScoreReport) -> list[list[str]]:
    """A header, and then each item with its state and what is left for the author."""
    predictions, has_scores = report.rows.predictions, not report.rows.leaks
    model = _PART if predictions.pipeline else _NOT
    columns = _NOT if report.rows.table is None else _PART
    groups = _PART if report.subgroups and has_scores else _NOT
    scores = _NOT if not has_scores else _WHOLE if report.subgroups else _PART
    by = "" if report.subgroups else "Choose a column under Score by"
    return [
        ["Item", "State", "What you must add"],
        ["1–4 Title, abstract, background, aims", _NOT, "All of it"],
        ["5, 6 Data and participants", _NOT, "Sources, dates, setting, eligibility, treatments"],
        ["7 Data preparation", model, "What was done before the file was loaded"],
        ["8 Outcome", columns, "Its definition and time, and any blinding"],
        ["9 Predictors", columns, "How they were chosen, and how and when measured"],
        ["10 Sample size", _PART, "Why it is enough"],
        ["11 Missing data", columns, "Why values were missing, and any imputation step"],
        ["12a–c Model building", model, "The Methods tab of Cross-Validate has the rest"],
        ["12d, 23b Differences between sites", groups, by or "Each other site column"],
        ["12e Measures and plots", _PART, "Why these measures suit the study"],
        ["12f, 24 Model updating", _NOT, "Whether the model was updated"],
        ["12g, 22 The model itself", _NOT, "Share the file from Save Model"],
        ["13 Class imbalance", model, "Why you did or did not balance"],
        ["14 Fairness", groups, by or "Why these groups matter"],
        ["15 Model output and thresholds", model, "Why this threshold suits the decision"],
        ["16 Training and evaluation data", _NOT, "How their settings differ"],
        ["17–19 Ethics, open science, patients", _NOT, "All of it"],
        [
            "20, 21 Participants and events",
            _PART,
            "A flow chart, and each cohort's characteristics",
        ],
        ["23a Performance, with intervals", scores, by if has_scores else "Mend the leak first"],
        ["25–27 Discussion", _NOT, "All of it"],
    ]
