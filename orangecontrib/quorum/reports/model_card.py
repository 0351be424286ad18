"""What someone who is handed a committee should know: its needs, its rules and its limits."""

import numpy as np
from Orange.data import Table

from ..core.messages import counted
from ..diagnostics.studies import Study
from ..learners.committee import CommitteeLearner
from ..studies.committee import CommitteeScores
from .methods import data_text
from .pipeline import describe_learner, refusal_rules

MOST_COLUMNS_LISTED = 100


def card_facts(learner: CommitteeLearner, study: Study[CommitteeScores]) -> list[tuple[str, str]]:
    training = study.planned.training
    sizes = zip(training.classes.names, training.classes.sizes(), strict=True)
    return [
        ("Pipeline", describe_learner(learner)),
        ("Trained on", data_text(study.planned)),
        ("Classes", ", ".join(f"{name} ({counted(size, 'row')})" for name, size in sizes if size)),
        ("Needs", counted(len(study.result.model.domain.attributes), "column")),
        ("Answers Unknown if", f"{', or '.join(refusal_rules(learner))}, or a row has no values"),
        ("Split", f"each of {learner.n_members} members is tested on the part that it left out"),
    ]


def card_columns(study: Study[CommitteeScores], columns_used: Table) -> list[list[str]]:
    """The most important columns, each with the values that it had in training."""
    model, rows = study.result.model, [["Column", "Lowest", "Median", "Highest"]]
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
