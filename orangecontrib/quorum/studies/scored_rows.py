"""Predictions beside their truth, from a Predictions table or from Evaluation Results."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from Orange.data import Table
from Orange.evaluation import Results

from ..checks.finding import Finding, Grade
from ..core.arrays import Array, first_rows
from ..core.messages import InputError, counted
from ..core.progress import Progress, silent
from ..data.marks import prediction_columns, truth_column
from ..data.requirements import check_has_rows
from ..data.tables import column_values, in_memory
from ..data.target import Classes, Numbers, Target
from ..predictions.evidence import evidence_in, evidence_of_results
from ..predictions.predictions import AnyPredictions, NumberPredictions, PredictionKind
from ..predictions.table import read_numbers, read_predictions
from ..scores.tally import Answers
from ..splitting.units import Evidence
from .sample_votes import SampleVotes
from .stock_results import ResultsSource, fold_places, numbers_in_results, read_results


@dataclass(frozen=True)
class ScoredRows:
    """`target`, `evidence` and any `table` have a row for each of the predictions.

    The `answers` are those of the rows with a known truth.
    """

    predictions: AnyPredictions
    target: Target
    answers: Answers
    evidence: Evidence
    table: Table | None
    findings: list[Finding]

    @property
    def leaks(self) -> bool:
        return any(each.grade is Grade.LEAK for each in self.findings)

    @classmethod
    def of_table(cls, table: Table) -> "ScoredRows":
        check_has_rows(table := in_memory(table))
        if not (marked := prediction_columns(table.domain)):
            raise InputError(
                "This table holds no predictions. Connect those of Cross-Validate or Classify, or "
                "the Evaluation Results of any widget."
            )
        if (truth := truth_column(table.domain, marked[-1])) is None:
            raise InputError("The data has no outcome to score against. Add the target's column.")
        if marked[-1].is_continuous:
            if not truth.is_continuous:
                raise InputError(f"The predictions are numbers, but '{truth.name}' is not.")
            evidence = evidence_in(table, marked[-1])
            return cls._of_numbers(
                read_numbers(table), column_values(table, truth), evidence, table
            )
        votes = SampleVotes.of(read_predictions(table), table, truth)
        return cls._of_votes(replace(votes, evidence=evidence_in(table, marked[-1])), table, [])

    @classmethod
    def of_results(
        cls,
        results: Results,
        learner: int = 0,
        progress: Progress = silent,
        source: ResultsSource | None = None,
    ) -> "ScoredRows":
        has_rows = results.data is not None and results.row_indices is not None
        table = results.data[results.row_indices] if has_rows else None
        if results.domain is not None and results.domain.has_continuous_class:
            numbers, evidence = numbers_in_results(results, learner), evidence_of_results(results)
            rows = cls._of_numbers(numbers, np.ravel(results.actual), evidence, table)
        else:
            votes, findings = read_results(results, learner, progress, source)
            rows = cls._of_votes(votes, table, findings)
        if hasattr(results, "quorum_predictions") or not has_rows:
            return rows
        return replace(rows, findings=[*_parted_units(results, rows.evidence), *rows.findings])

    @classmethod
    def _of_votes(
        cls, samples: SampleVotes, table: Table | None, findings: list[Finding]
    ) -> "ScoredRows":
        predictions, truth, votes = samples.predictions, samples.truth, samples.votes
        names = samples.classes[: max(len(predictions.classes), truth.max() + 1)]
        scored = (truth >= 0) & (samples.weights > 0)
        target = Classes(predictions.target, truth, samples.weights, scored, names)
        # A class that the model lacks has a probability of 0.
        padding = (0, 0), (0, len(names) - len(predictions.classes))
        answers = Answers.of(votes.calls, np.pad(votes.probabilities, padding), target)
        findings = [*_remarks(predictions, answers, target), *findings]
        return cls(predictions, target, answers, samples.evidence, table, findings)

    @classmethod
    def _of_numbers(
        cls, predictions: NumberPredictions, truth: Array, evidence: Evidence, table: Table | None
    ) -> "ScoredRows":
        scored = np.isfinite(predictions.values + truth) & (evidence.weights > 0)
        target = Numbers(predictions.target, truth, evidence.weights, scored)
        answers = Answers.of(predictions.values, np.empty((len(truth), 0)), target)
        return cls(
            predictions, target, answers, evidence, table, [*_remarks(predictions, answers, target)]
        )


def _remarks(predictions: AnyPredictions, answers: Answers, target: Target) -> Iterator[Finding]:
    if not len(answers.rows):
        raise InputError(f"No row has a known '{target.name}', so there is nothing to score.")
    if predictions.leak:
        yield Finding(Grade.LEAK, predictions.leak, topic="leak")
    if predictions.kind in (PredictionKind.training, PredictionKind.mixed):
        cure = "Score new samples, or use Cross-Validate."
        yield Finding(Grade.LEAK, predictions.kind.value, cure, topic="own rows")
    if left_out := len(target) - len(answers.rows):
        text = f"Not scored: {counted(left_out, 'row')} without a known truth or a prediction."
        yield Finding.note("unknown truth", text)


def _parted_units(results: Results, evidence: Evidence) -> Iterator[Finding]:
    if not evidence.cross_validated:
        return
    folds, leaders = np.empty(len(evidence.units), int), first_rows(evidence.units)
    for fold, places in enumerate(fold_places(results)):
        folds[places] = fold
    rows = np.asarray(results.row_indices)
    if ((folds != folds[leaders]) & (rows != rows[leaders])).any():
        yield Finding.risk(
            "parted units",
            "Related rows, such as one patient's, lie in different folds, so these scores may be "
            "too good. Use Cross-Validate, which keeps them together.",
        )
