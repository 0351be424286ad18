"""Whether the default splits hold: chance on dependent noise, intervals, and what they cost."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.classification import KNNLearner, LogisticRegressionLearner
from Orange.data import Table

from orangecontrib import quorum
from orangecontrib.quorum.splitting.choices import SplitChoices
from orangecontrib.quorum.splitting.planned import plan_data
from orangecontrib.quorum.studies.committee import study_committee
from orangecontrib.quorum.studies.curves import overfitting_curves
from orangecontrib.quorum.studies.leakage import measure_leakage
from orangecontrib.quorum.studies.study import Options
from orangecontrib.quorum.studies.validate import validate
from tools import simulated

from .sets import expression_files, parser, print_header, print_row
from .timing import duration, timed

SEEDS, SIMULATIONS = 20, 200
SITES = {"mixed": True, "alike": 0.2, "signal": 1.5, "signal_spread": 0.4}
NOISE: dict[str, Callable[[int], Table]] = {
    "30 patients × 4 rows": simulated.patients,
    "300 rows of answers, doubled": simulated.doubled_answers,
    "The same, drawn with replacement": simulated.resampled_answers,
    "Random walks, uneven runs": simulated.walks,
    "Random walks, even runs": partial(simulated.walks, rows=300, run=50, regular=True),
    "6 donors × 30 cells": simulated.donors,
    "12 mice × 10 rows": partial(simulated.donors, count=12, each=10),
    "40 pigs × 6 weeks, the id a feature": simulated.visits,
    "40 patients inside sample names": simulated.barcodes,
    "Near-copies with no id": lambda seed: simulated.with_near_copies(
        quorum.make_noise(100, 20, seed=seed)
    ),
    "150 dates × 5 shops": simulated.shops,
    "Smooth fields on a map": simulated.fields,
}
# The groups' sizes, and how the groups differ.
DESIGNS: dict[str, tuple[list[int], dict[str, Any]]] = {
    "6 donors × 30 cells, noise": ([30] * 6, {}),
    "12 mice × 10 rows, a signal": ([10] * 12, {"signal": 3, "alike": 0.7}),
    "200 patients × 2 rows, a signal": ([2] * 200, {"signal": 2}),
    "30 families of 2 to 60, a signal": ([2, 3, 5, 20, 60] * 6, {"signal": 3, "alike": 0.7}),
    "9 sites × 900 patients, which differ": ([900] * 9, SITES),
    "12 sites of 20 to 900, which differ": ([20, 60, 200, 900] * 3, SITES),
    "9 sites × 300 patients, all alike": ([300] * 9, SITES | {"alike": 0, "signal_spread": 0}),
}


def scores_in_widgets(data: Table) -> list[float | None]:
    committee, nearest = quorum.CommitteeLearner(), KNNLearner(1)
    unprotected = Options(split=SplitChoices(False, False, False))
    return [
        validate([nearest], data, unprotected).results[0].repeats[0].right.value,
        study_committee(committee, data, Options()).held_out.value,
        validate([nearest], data, Options()).results[0].repeats[0].right.value,
        measure_leakage(nearest, None, data, Options(), permutations=1).safe,
        1 - overfitting_curves(committee, data, Options()).held_out[-1].mean(),
    ]


def print_noise() -> None:
    widgets = "Committee", "Cross-Validate", "Leakage Check", "Overfitting Curves"
    print_header("Noise", "Random folds", *widgets)
    for name, make in NOISE.items():
        scores = np.array([scores_in_widgets(make(seed)) for seed in range(SEEDS)], float)
        print_row(name, *(f"{score:.0%}" for score in scores.mean(axis=0)))


def coverage(learner: Learner, rows: int, each: int, informative: int) -> float:
    """The truth is what the model of all the rows scores on 2,000 new ones."""
    covered = 0
    for seed in range(SIMULATIONS):
        data = simulated.patients(seed, rows + 2_000, 20, each, informative=informative)
        own, new = data[:rows], data[rows:]
        truth = (learner(own)(new) == new.Y).mean()
        interval = quorum.confusion_matrix(quorum.cross_validate(learner, own)).accuracy_interval
        covered += interval.low <= truth <= interval.high
    return covered / SIMULATIONS


def print_coverage() -> None:
    learners = KNNLearner(1), LogisticRegressionLearner()
    print_header("The 95% interval covers", "1-NN", "Logistic regression")
    for rows, each, samples in ((60, 1, "60 samples"), (150, 5, "30 patients × 5 rows")):
        for informative, signal in ((0, "noise"), (2, "a signal")):
            shares = (coverage(learner, rows, each, informative) for learner in learners)
            print_row(f"{samples}, {signal}", *(f"{share:.0%}" for share in shares))


def interval_and_truth(sizes: list[int], options: dict[str, Any], seed: int) -> list[float]:
    """The truth is what the model scores on 400 new groups, or as many as make 100,000 rows."""
    repeats = max(1, min(400 // len(sizes), 100_000 // sum(sizes)))
    data = simulated.subjects(seed, np.tile(sizes, 1 + repeats), **options)
    own, new, learner = data[: sum(sizes)], data[sum(sizes) :], LogisticRegressionLearner()
    predictions = quorum.cross_validate(learner, own, groups="donor", n_jobs=1)
    interval = quorum.confusion_matrix(predictions).accuracy_interval
    return [interval.low, interval.value, interval.high, (learner(own)(new) == new.Y).mean()]


def print_coverage_of_groups() -> None:
    print_header("Groups", "The 95% interval covers", "Its width, against the least that would do")
    for name, (sizes, options) in DESIGNS.items():
        runs = [interval_and_truth(sizes, options, seed) for seed in range(SIMULATIONS)]
        low, value, high, truth = np.transpose(runs)
        needed = 2 * np.quantile(np.abs(value - truth), 0.95)
        covered = np.mean((low <= truth) & (truth <= high))
        print_row(name, f"{covered:.0%}", f"{np.mean(high - low) / needed:.2f}×")


def print_ordinary(folder: Path | None) -> None:
    ordinary = [quorum.load_dataset(name) for name in ("khan-train", "gds360", "yeast")]
    ordinary += [Table(name) for name in ("iris", "zoo", "titanic", "heart_disease")]
    ordinary += [Table(str(path)) for path in expression_files(folder)]
    changed = 0
    for data in ordinary:
        planned = plan_data(data, SplitChoices())
        changed += len(set(planned.plan.units)) < len(data) or bool(planned.order)
    print(f"\nOf {len(ordinary)} ordinary sets, Automatic changes the folds of {changed}.")


def print_times() -> None:
    print_header("Finding the plan", "A tenth of the size", "Full size")
    for name, make in (
        ("Patients, 200,000 rows", lambda size: simulated.patients(rows=20_000 * size, columns=50)),
        ("Visits, 180,000 rows", lambda size: simulated.visits(count=3_000 * size)),
        ("Time, 200,000 rows", lambda size: simulated.walks(rows=20_000 * size)),
        ("Patients, 50,000 columns", lambda size: simulated.patients(columns=5_000 * size)),
    ):
        tables: Iterator[Table] = map(make, (1, 10))
        times = (timed(partial(plan_data, data, SplitChoices())).seconds for data in tables)
        print_row(name, *map(duration, times))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    options = parser(__doc__)
    options.add_argument("--times", action="store_true", help="time the search for a plan instead")
    arguments = options.parse_args()
    if arguments.times:
        print_times()
    else:
        print_ordinary(arguments.data)
        print_noise()
        print_coverage()
        print_coverage_of_groups()
