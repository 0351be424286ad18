"""A methods paragraph for a paper, made from what really ran."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from Orange.data import Table

from ..checks.finding import Grade
from ..core.arrays import missing_per_row
from ..core.messages import counted, listed, measurement
from ..data.provenance import fitted_steps
from ..data.tables import column_values, find_column
from ..data.target import Classes, Numbers, Target
from ..predictions.predictions import MOST_PREDICTORS_NAMED
from ..splitting.folds import LevelledFolds
from ..splitting.planned import PlannedData
from ..studies.compare import Standings, every_score
from ..studies.validate import ClassifierResult, Validation
from .pipeline import describe_learner, software

MOST_CLASSES_LISTED = MOST_GAPS_LISTED = 8


def data_text(planned: PlannedData) -> str:
    target = planned.training.target
    features = counted(planned.table.X.shape[1], "feature")
    return f"{counted(round(target.weights.sum()), 'sample')} ({_makeup(target)}) with {features}"


def _makeup(target: Target) -> str:
    if not isinstance(target, Classes):
        mean = target.baseline[0]
        spread = np.sqrt(np.average(np.square(target.values - mean), weights=target.weights))
        return (
            f"'{target.name}': mean {measurement(mean)}, standard deviation {measurement(spread)}"
        )
    sizes = np.bincount(target.strata, target.weights)
    if len(sizes) > MOST_CLASSES_LISTED:
        return counted(len(sizes), "class")
    return ", ".join(f"{size:,.0f} {target.name_of_stratum(at)}" for at, size in enumerate(sizes))


def variables_text(outcome: str, table: Table, names: Sequence[str] = ()) -> str:
    """The outcome, the predictors and their missing values. With no `names`, all the features."""
    columns = [column for name in names if (column := find_column(table.domain, name))]
    if names:
        missing = np.array([pd.isna(column_values(table, column)).sum() for column in columns])
    else:
        columns, missing = list(table.domain.attributes), missing_per_row(table.X.T)
    predictors = (
        f"The predictors were {listed(names or (c.name for c in columns), MOST_PREDICTORS_NAMED)}."
    )
    if len(columns) > MOST_PREDICTORS_NAMED:
        predictors = f"There were {len(columns):,} candidate predictors."
    gaps = [f"{missing[at]:,} of '{columns[at].name}'" for at in np.flatnonzero(missing)]
    if len(gaps) > MOST_GAPS_LISTED:
        gaps = [f"{missing.sum():,}, in {counted(len(gaps), 'predictor')}"]
    lacking = "No value of a predictor was missing."
    if gaps:
        lacking = (
            f"Values were missing ({', '.join(gaps)}); those rows were kept, and the model filled "
            "in or passed over the gaps by what it had learned in training."
        )
    elif len(columns) < len(names):
        lacking = "[Say how many of their values were missing.]"
    return f"The outcome was '{outcome}'. {predictors} {lacking}"


def split_text(study: Validation) -> str:
    planned, folds, units = study.planned, len(study.folds), study.planned.unit_count
    if planned.order:
        untested = len(planned.table) - len(study.tested)
        text = (
            f"{counted(folds, 'fold')} that ran forwards along '{planned.order}' (the first "
            f"{counted(untested, 'row')} only trained)"
        )
    elif folds < units and isinstance(planned.target, Numbers):
        text = f"{folds}-fold cross-validation, balanced over the target's range"
    elif folds < units:
        text = f"stratified {folds}-fold cross-validation"
    elif planned.groups:
        text = "leave-one-group-out cross-validation"
    else:
        text = "leave-one-out cross-validation"
    if study.repeats > 1:
        text += f", repeated {study.repeats} times"
    text += f" (seed {study.seed})"
    if isinstance(study.folds, LevelledFolds):
        text += ", with as many training rows of each class in every fold"
    if planned.groups:
        return f"{text}, keeping each of the {units:,} groups of {listed(planned.groups)} together"
    return f"{text}, keeping copied rows together" if units < len(planned.training.rows) else text


def methods_text(study: Validation, standings: Standings) -> str:
    pipelines = [describe_learner(each, type(study.planned.target)) for each in study.learners]
    what, which = f"a {_model_noun(study)}", f"It was: {pipelines[0]}."
    if len(pipelines) > 1:
        numbered = (f"({number}) {text}" for number, text in enumerate(pipelines, start=1))
        what = f"{counted(len(pipelines), _model_noun(study))}, on the same folds,"
        which = f"They were: {'; '.join(numbered)}."
    sentences = [
        f"We evaluated {what} on {data_text(study.planned)} by {split_text(study)}.",
        which,
        "These steps and choices used only the training rows of each fold.",
        variables_text(study.planned.target.name, study.planned.training.table),
    ]
    if earlier := fitted_steps(study.planned.table):
        sentences.append(f"Before the split, the data had been through {' and '.join(earlier)}.")
    if study.leaks:
        leaks = (each for each in study.findings if each.grade is Grade.LEAK)
        sentences.append("NO SCORE CAN BE REPORTED, because the evaluation leaks.")
        sentences += (f"{each.evidence} {each.cure}" for each in leaks)
    else:
        sentences += _results(study, standings)
    return " ".join([*sentences, f"Software: {software()}."])


def _model_noun(study: Validation) -> str:
    return "classifier" if isinstance(study.planned.target, Classes) else "regression model"


def _results(study: Validation, standings: Standings) -> Iterator[str]:
    metric, count = standings.metric, len(standings.names)
    labels = [f" for ({at + 1})" for at in range(count)] if count > 1 else [""]
    scores = ", ".join(standings.score_text(at) + labels[at] for at in range(count))
    yield f"Held-out {metric.name}, with 95% intervals from {standings.samples}, was {scores}."
    if isinstance(study.planned.target, Numbers):
        yield from _other_errors(study, standings, labels[standings.best])
    elif isinstance(best := study.results[standings.best], ClassifierResult):
        yield from _calls(study, best, labels[standings.best])
    if refused := [
        result.held_out.refused.percent + label
        for result, label in zip(study.results, labels, strict=True)
        if isinstance(result, ClassifierResult) and result.held_out.refused.part
    ]:
        first = " in the first repeat" if study.repeats > 1 else ""
        cost = ", and counted as errors" if metric.refusals_are_errors else ""
        yield f"Answers of Unknown made up {', '.join(refused)}{first}{cost}."
    if count > 1:
        worse = [f"({at + 1})" for at in range(count) if standings.differs(at)]
        found = f"only {', '.join(worse)} scored" if worse else "none scored"
        yield (
            f"{_model_noun(study).capitalize()} ({standings.best + 1}) scored best; corrected for "
            "that selection by "
            f"bootstrapping the held-out predictions (Tsamardinos et al. 2018), its {metric.name} "
            f"was {metric.text(standings.corrected)}. In paired comparisons, allowing for their "
            f"number, {found} significantly worse."
        )
    for other in study.other_scores:
        yield f"{other.headline.metric.label}{labels[0]} {other.label} was {other.headline}."


def _calls(study: Validation, result: ClassifierResult, label: str) -> Iterator[str]:
    confusion, when = result.held_out, " in the first repeat" if study.repeats > 1 else ""
    yield (
        f"Accuracy{label}{when} was {confusion.correct.percent}, against "
        f"{confusion.majority.percent} for always guessing the commonest class."
    )
    if len(study.planned.classes.order) == 2:
        code = study.planned.classes.positive(None)
        (other,) = set(study.planned.classes.order.tolist()) - {code}
        yield (
            f"For '{confusion.classes[code]}', sensitivity was {confusion.recalls[code]} and "
            f"specificity {confusion.recalls[other]}."
        )


def _other_errors(study: Validation, standings: Standings, label: str) -> Iterator[str]:
    every = every_score(study)
    others = (
        f"{each.metric.name} was {each.score_text(standings.best)}"
        for each in every
        if each.metric != standings.metric
    )
    guessed = (f"{m.name} {m.text(m.of(study.baseline))}" for m in (e.metric for e in every))
    yield f"{' and '.join(others)}{label}."
    yield f"Always guessing the training mean gave {', '.join(guessed)}."
