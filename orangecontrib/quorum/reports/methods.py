"""A methods paragraph for a paper, made from what really ran."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..core.messages import counted, listed
from ..data.provenance import fitted_steps
from ..diagnostics.studies import Study
from ..splitting.folds import UNTESTED
from ..splitting.planned import PlannedData
from ..splitting.units import count_units
from ..studies.compare import Standings
from ..studies.validate import Validation
from .pipeline import software

MOST_CLASSES_LISTED = 8


def data_text(planned: PlannedData) -> str:
    training = planned.training
    sizes = np.bincount(training.labels, training.weights)
    names = [training.classes.names[code] for code in training.class_order]
    classes = ", ".join(f"{size:,.0f} {name}" for name, size in zip(names, sizes, strict=True))
    if len(names) > MOST_CLASSES_LISTED:
        classes = counted(len(names), "class")
    features = counted(planned.table.X.shape[1], "feature")
    return f"{counted(round(sizes.sum()), 'sample')} ({classes}) with {features}"


def split_text(planned: PlannedData, result: Validation, seed: int | None) -> str:
    folds, units = len(result.folds), count_units(planned.plan.units[planned.training.rows])
    if planned.order:
        untested = int((result.folds.tested_in == UNTESTED).sum())
        text = (
            f"{counted(folds, 'fold')} that ran forwards along '{planned.order}' (the first "
            f"{counted(untested, 'row')} only trained)"
        )
    elif folds == units:
        text = f"leave-one-{'group-' * bool(planned.groups)}out cross-validation"
    else:
        text = f"stratified {folds}-fold cross-validation"
    if len(result.repeats) > 1:
        text += f", repeated {len(result.repeats)} times"
    text += f" (seed {seed})"
    if planned.groups:
        return f"{text}, keeping each of the {units:,} groups of {listed(planned.groups)} together"
    return text + ", keeping copied rows together" * (units < len(planned.training.rows))


def methods_text(
    study: Study[list[Validation]], pipelines: Sequence[str], standings: Standings, seed: int | None
) -> str:
    planned, several = study.planned, len(pipelines) > 1
    what = f"{len(pipelines)} classifiers, on the same folds," if several else "a classifier"
    numbered = (f"({number}) {text}" for number, text in enumerate(pipelines, start=1))
    sentences = [
        f"We evaluated {what} on {data_text(planned)} by "
        f"{split_text(planned, study.result[0], seed)}.",
        f"They were: {'; '.join(numbered)}." if several else f"It was: {pipelines[0]}.",
        "These steps and choices used only the training rows of each fold.",
    ]
    if earlier := fitted_steps(planned.table):
        sentences.append(f"Before the split, the data had been through {' and '.join(earlier)}.")
    if study.leaks:
        leaks = " ".join(note.text for note in study.notes if note.leak)
        sentences.append(f"NO SCORE CAN BE REPORTED, because the evaluation leaks. {leaks}")
    else:
        sentences += _results(study, standings)
    return " ".join([*sentences, f"Software: {software()}."])


def _results(study: Study[list[Validation]], standings: Standings) -> Iterator[str]:
    metric, count = standings.metric, len(standings.names)
    label = [f" for ({at + 1})" * (count > 1) for at in range(count)]
    scores = ", ".join(standings.score_text(at) + label[at] for at in range(count))
    yield f"Held-out {metric.name}, with 95% intervals from {standings.samples}, was {scores}."
    if refused := [
        result.held_out.refused.percent + label[at]
        for at, result in enumerate(study.result)
        if result.held_out.refused.part
    ]:
        first = " in the first repeat" * (len(study.result[0].repeats) > 1)
        cost = ", and counted as errors" * (metric.is_share and metric.label != "Coverage")
        yield f"Answers of Unknown made up {', '.join(refused)}{first}{cost}."
    if count > 1:
        worse = [f"({at + 1})" for at in range(count) if standings.differs(at)]
        found = f"only {', '.join(worse)} scored" if worse else "none scored"
        yield (
            f"Classifier ({standings.best + 1}) scored best; corrected for that selection by "
            f"bootstrapping the held-out predictions (Tsamardinos et al. 2018), its {metric.name} "
            f"was {metric.text(standings.corrected)}. In paired comparisons, allowing for their "
            f"number, {found} significantly worse."
        )
    for rival in study.rivals:
        if rival.accuracy is not None:
            yield f"Accuracy{label[0]} {rival.label} was {rival.accuracy.percent}."
