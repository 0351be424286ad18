"""The same rows under different classes."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import dense_if_small, first_rows, row_ranks
from ...data.target import Numbers
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade, NotRun

# Equal rows that met by chance share their class at least as often as any two rows do. So where
# nearly all of many such rows differ in it, they were put there. The figures are by judgement.
FEWEST_REPEATS, LEAST_SHARE_REPEATED, MOST_AGREEMENT_AGAINST_CHANCE = 10, 0.1, 0.2


def run(evaluation: Evaluation) -> Iterator[Finding]:
    training = evaluation.planned.training
    labels = evaluation.target.strata
    if len(labels) < FEWEST_REPEATS or not training.table.X.shape[1]:
        raise NotRun("there are too few rows, or no features")
    originals = first_rows(row_ranks(dense_if_small(training.table.X)))
    repeats = np.flatnonzero(originals != np.arange(len(labels)))
    if len(repeats) < max(FEWEST_REPEATS, LEAST_SHARE_REPEATED * len(labels)):
        return
    agree, shares = labels[repeats] == labels[originals[repeats]], np.bincount(labels) / len(labels)
    expected = len(repeats) * (shares @ shares)
    if expected >= FEWEST_REPEATS / 2 and agree.sum() <= MOST_AGREEMENT_AGAINST_CHANCE * expected:
        row = repeats[~agree][0]
        numbers = evaluation.planned.source_rows[training.rows[[originals[row], row]]] + 1
        other, both = "under another class", "for both classes"
        if isinstance(training.target, Numbers):
            other, both = "with a quite different target", "twice"
        yield Finding(
            Grade.RISK,
            f"{(~agree).sum():,} rows repeat another row's values {other}, as row "
            f"{numbers[1]:,} does row {numbers[0]:,}. A model learns the one and is then wrong "
            "about the other, so it scores worse than guessing.",
            f"Check whether the same samples were loaded {both}.",
            blamed=evaluation.origins.repeaters(),
        )


CHECK = Check(
    run=run,
    looks_for="equal rows with opposite targets",
    name="The same rows under different classes",
    grades="Risk",
    cause="No model can tell such rows apart, and one that remembers them scores under chance.",
    bad="One file loaded as the patients and again as the controls → Concatenate",
    good="Each class from its own file",
)
