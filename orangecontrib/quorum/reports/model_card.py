"""What someone who is handed a model should know: its needs, its rules and its limits."""

from collections.abc import Iterable
from itertools import compress, islice

from ..committee.unfamiliar import MOST_REFERENCE_COLUMNS, MOST_REFERENCE_ROWS
from ..core.messages import counted
from ..learners.committee import CommitteeLearner
from ..predictions.model import VotingModel
from ..studies.committee import CommitteeStudy
from .methods import data_text
from .pipeline import describe_learner, refusal_rules

MOST_COLUMNS_LISTED = 100
NOT_MEASURED = "No score came with this model. Score it on samples of known truth."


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
        "for each column that it needs, the range and some quantiles, or the list of categories",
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


def handover_facts(model: VotingModel) -> list[tuple[str, str]]:
    """What any model can say of itself, also once it has been saved and opened."""
    classes, shares = list(compress(model.classes, model.trained)), None
    if model.profile is not None and model.profile.class_shares is not None:
        shares = dict(zip(model.classes, model.profile.class_shares, strict=False))
    named = [f"{name} ({shares[name]:.1%} in training)" if shares else name for name in classes]
    return [
        ("Predicts", f"'{model.domain.class_var.name}': {', '.join(named)}"),
        ("How", model.pipeline or model.name),
        ("How well", model.performance or NOT_MEASURED),
        ("Needs", counted(len(model.domain.attributes), "column")),
    ]


def card_columns(model: VotingModel, names: Iterable[str] | None = None) -> list[list[str]]:
    """The first of those columns, or of all, each with the values that it had in training."""
    profile, rows = model.profile, [["Column", "Lowest", "Median", "Highest"]]
    columns = model.domain.attributes if names is None else map(model.domain.__getitem__, names)
    for column in islice(columns, MOST_COLUMNS_LISTED):
        index = model.domain.index(column)
        if profile is None or column.is_discrete or index not in profile.columns:
            rows.append([column.name, ", ".join(getattr(column, "values", ())[:10]), "", ""])
        else:
            place, text = profile.columns.searchsorted(index), "{:.4g}".format
            figures = (each[place] for each in (profile.low, profile.median, profile.high))
            rows.append([column.name, *map(column.str_val if column.is_time else text, figures)])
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
