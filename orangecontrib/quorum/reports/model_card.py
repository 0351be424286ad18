"""What someone who is handed a committee should know: its needs, its rules and its limits."""

import numpy as np
from Orange.data import Table

from ..committee.unfamiliar import MOST_REFERENCE_COLUMNS, MOST_REFERENCE_ROWS
from ..core.messages import counted
from ..learners.committee import CommitteeLearner
from ..studies.committee import CommitteeStudy
from .methods import data_text
from .pipeline import describe_learner, refusal_rules

MOST_COLUMNS_LISTED = 100


def card_facts(learner: CommitteeLearner, study: CommitteeStudy) -> list[tuple[str, str]]:
    classes = study.planned.classes
    sizes = zip(classes.names, classes.sizes, strict=True)
    return [
        ("Pipeline", describe_learner(learner)),
        ("Trained on", data_text(study.planned)),
        ("Classes", ", ".join(f"{name} ({counted(size, 'row')})" for name, size in sizes if size)),
        ("Needs", counted(len(study.model.domain.attributes), "column")),
        ("Answers Unknown if", f"{', or '.join(refusal_rules(learner))}, or a row has no values"),
        ("A saved model holds", _contents(learner)),
        ("Split", f"each of {learner.n_members} members is tested on the part that it left out"),
    ]


def _contents(learner: CommitteeLearner) -> str:
    """What whoever is handed the file can read out of it."""
    parts = [
        "the names of the training file's columns",
        "the classes",
        "for each column that it needs, the range and median or the list of categories",
    ]
    if learner.base_learner is None:
        parts.append("the networks' weights")
    else:
        parts.append("whatever its members keep, which for kNN or an SVM is training rows")
    if learner.preprocessors:
        parts.append("the figures that its steps fitted, such as means or quantiles")
    if learner.novelty is not None:
        parts.append(
            f"for each member up to {MOST_REFERENCE_ROWS:,} training rows, in up to "
            f"{MOST_REFERENCE_COLUMNS} columns and with their classes"
        )
    return (
        f"{'; '.join(parts)}. It lists no patient or other value of a column that it does not need."
    )


def card_columns(study: CommitteeStudy, columns_used: Table) -> list[list[str]]:
    """The most important columns, each with the values that it had in training."""
    model, rows = study.model, [["Column", "Lowest", "Median", "Highest"]]
    assert model.profile is not None
    profile = model.profile
    for name in columns_used.get_column("Feature")[:MOST_COLUMNS_LISTED]:
        column = model.domain[name]
        places = np.flatnonzero(profile.columns == model.domain.index(column))
        if column.is_discrete or not len(places):
            rows.append([name, ", ".join(getattr(column, "values", ())[:10]), "", ""])
        else:
            figures = (each[places[0]] for each in (profile.low, profile.median, profile.high))
            rows.append(
                [name, *(column.str_val(x) if column.is_time else f"{x:.4g}" for x in figures)]
            )
    return rows


def card_limits(learner: CommitteeLearner) -> list[str]:
    limits = [
        "The held-out score holds for samples that are drawn and measured like the training "
        "samples. It says nothing about another laboratory, platform or population.",
        "It is too good if settings were chosen by looking at it.",
    ]
    if learner.novelty is None:
        return [*limits, "A sample of any other class is likely to be called as one of these."]
    return [*limits, "Some samples of other classes pass the unfamiliar-sample check."]
