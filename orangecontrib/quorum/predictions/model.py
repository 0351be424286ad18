"""What our models share: they vote or give a number, and match columns and classes by name."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from Orange.classification.base_classification import ModelClassification
from Orange.data import Domain, Table, Variable
from Orange.data.table import DomainTransformationError

from ..core.arrays import Array, Matrix, empty_rows
from ..core.limits import MAX_MAGNITUDE
from ..core.messages import InputError
from ..core.progress import Progress, silent
from ..data.alignment import Aligned, align
from ..data.computation import computed_columns
from ..data.labels import as_values, class_places, over_values, read_classes
from ..data.lineage import normalised_within_samples, source_columns
from ..data.names import match_names, name_key
from ..data.privacy import without_unneeded_values
from ..data.renaming import renamed_from, value_places
from ..data.tables import in_memory, layout_of, own_columns
from ..data.training import row_weights
from ..saved.models import Saved
from .cohort import CohortShift, check_no_column_is_filled_in, cohort_shift, on_training_scale
from .impossible import ImpossibleValues, impossible_values
from .numbers import Predicted, PredictedNumbers
from .profile import FEWEST_ROWS_FOR_A_MEDIAN, Profile
from .threshold import Threshold
from .votes import Votes

ACCEPT_SHIFT = "Predict for shifted data too"
_CALL_ANYWAY = "To make calls all the same, use Classify."
_PREDICT_ANYWAY = f"To go on all the same, tick '{ACCEPT_SHIFT}' where the model is trained."


class VotingModel(Saved, ModelClassification):
    """`domain` holds just the training columns that the model needs.

    `trained` says, for each of `classes`, whether training saw it. `pipeline` says in words how it
    was trained, `performance` how well it did and `choice` which learner was picked, where the
    maker knew that. One that `accepts_shift` answers stock widgets even on rows that fail the
    cohort check. With a `threshold`, its members vote by that.
    """

    pipeline = performance = choice = ""
    accepts_shift = False
    threshold: Threshold | None = None

    def __init__(
        self, source: Domain, inputs: Sequence[Sequence[Variable]], training: Table | None
    ) -> None:
        used = inputs[0] if len(inputs) == 1 else [column for own in inputs for column in own]
        needed = source_columns(used, source)
        whole = len(needed) == len(source.attributes) and not any(
            m.is_discrete for m in source.metas
        )
        super().__init__(source if whole else Domain(needed, source.class_vars), source)
        self.original_data = training  # Orange leaves this out of a saved model

    @cached_property
    def profile(self) -> Profile | None:
        """What the training rows were like. Made when it is first needed, so never in a fold."""
        training = self.original_data
        if training is None or not self.domain.attributes:
            return None
        matrix, weights = computed_columns(training, self.domain.attributes), row_weights(training)
        categories = layout_of(self.domain).categories
        if self.domain.has_discrete_class:
            labels = read_classes(training, training.domain.class_var).codes
            return Profile.of(matrix, labels, weights, categories)
        return Profile.of_numbers(matrix, np.ravel(training.Y), weights, categories)

    def __getstate__(self) -> dict[str, Any]:
        source = without_unneeded_values(self.original_domain, self.domain)
        return {**super().__getstate__(), "profile": self.profile, "original_domain": source}

    @property
    def classes(self) -> tuple[str, ...]:
        return class_places(self.domain.class_var.values)[0]

    @property
    def trained(self) -> Array:
        places = np.array(class_places(self.domain.class_var.values)[1])
        if self.used_vals is None:
            return np.ones(len(self.classes), bool)
        seen = np.isin(np.arange(len(places)), self.used_vals[0])
        return np.isin(np.arange(len(self.classes)), places[seen])

    def votes(self, aligned: Table, progress: Progress = silent) -> Votes:
        """The votes on a table that is aligned with `domain`."""
        votes = self._votes(aligned, progress)
        if np.isnan(votes.outputs).any():
            raise InputError(f"The model '{self.name}' gave no probabilities for some rows.")
        return self._at_threshold(votes).refusing_empty_rows(aligned.X)

    def _at_threshold(self, votes: Votes) -> Votes:
        return votes if self.threshold is None else self.threshold.applied(votes)

    def _for_orange(self, votes: Votes) -> tuple[Array, Array]:
        """Stock widgets cannot carry a refusal, so they get the forced calls."""
        votes, values = self._at_threshold(votes), self.domain.class_var.values
        return as_values(votes.forced_calls, values), over_values(votes.probabilities, values)

    def _votes(self, aligned: Table, progress: Progress) -> Votes:
        raise NotImplementedError

    def votes_on(self, data: Table, progress: Progress = silent) -> Votes:
        """The votes on raw rows."""
        return self.votes(self.aligned(data).table, progress)

    def predicted_on(self, data: Table, progress: Progress = silent) -> Predicted:
        """The votes or the numbers for raw rows."""
        if self.domain.has_discrete_class:
            return self.votes_on(data, progress)
        values = self.predict_storage(self.aligned(data).table)
        if not (np.abs(values) < MAX_MAGNITUDE).all():
            raise InputError(
                f"The model '{self.name}' gave a missing or infinite number for some rows. Try "
                "normalising the features, or a lower learning rate."
            )
        # By all its columns, so that every learner and fold is scored on the same rows.
        return PredictedNumbers(np.where(empty_rows(data.X), np.nan, values))

    def warnings(self) -> list[str]:
        """Where the model falls short of what was asked of it."""
        return [] if self.threshold is None else list(self.threshold.warnings)

    def remarks(self) -> list[str]:
        """What else anyone who applies it should know."""
        if not self._ignores_scale:
            return []
        return [
            f"Each sample is normalised by all its values, so new files need all "
            f"{len(self.domain.attributes):,} columns, however few the model then reads."
        ]

    @property
    def _ignores_scale(self) -> bool:
        return normalised_within_samples(self.member_inputs()[0], self.domain)

    def predict(self, X: Matrix) -> Any:
        return self.predict_storage(Table.from_numpy(Domain(self.domain.attributes), X.copy()))

    def member_inputs(self) -> list[Sequence[Variable]]:
        """The features that each member reads, after its recipe."""
        raise NotImplementedError

    def aligned(self, data: Table) -> Aligned:
        return align(data, self.domain, self.original_domain)

    def check_cohort(self, data: Table, aligned: Table) -> CohortShift | None:
        """Raises if a needed column was filled in. Returns the rows' shift, if they have one."""
        if self.profile is None or not len(data):
            return None
        check_no_column_is_filled_in(self.profile, aligned)
        if self._ignores_scale:
            aligned = on_training_scale(self.profile, aligned)
        if not self.domain.has_discrete_class:
            return cohort_shift(self.profile, aligned, self.predict_storage)
        return cohort_shift(self.profile, aligned, lambda rows: self.votes(rows).forced_calls)

    def check_new_rows(
        self, data: Table, aligned: Table
    ) -> tuple[CohortShift | None, ImpossibleValues | None]:
        """The cohort check, and then that of single values, unless all rows are refused already."""
        shift = self.check_cohort(data, aligned)
        is_refused = shift is not None and shift.too_large
        # Of a few rows, one slip is enough to shift the whole.
        if (
            self.profile is None
            or self._ignores_scale
            or (is_refused and len(data) >= FEWEST_ROWS_FOR_A_MEDIAN)
        ):
            return shift, None
        found = impossible_values(self.profile, aligned, self.votes, shift.misfits if shift else ())
        if found and is_refused:
            shift = self.check_cohort(data[~found.rows], aligned[~found.rows])
        return shift, found

    def data_to_model_domain(self, data: Table, progress_callback: Any = None) -> Table:
        """Stock widgets cannot show our warnings, so here what spoils the calls is an error."""
        try:
            data = in_memory(data)
            aligned = self.aligned(data)
            problems = list(aligned.warnings)
            # Folds, and the altered rows of an explanation, come from the training table itself.
            if own_columns(data, self.domain.attributes[:1]) is None:
                shift = self.check_cohort(data, aligned.table)
                if shift and shift.too_large and not self.accepts_shift:
                    way = _CALL_ANYWAY if self.domain.has_discrete_class else _PREDICT_ANYWAY
                    problems.append(f"{shift.text} {way}")
        except InputError as error:
            problems = [str(error)]
        if problems:
            raise _Mismatch(" ".join(problems))
        return aligned.table

    def get_backmappers(self, data: Table) -> tuple[Any, list[Any]]:
        ours, theirs = self.domain.class_var, data.domain.class_var
        if theirs is not None and ours.is_continuous and not _is_same_number(ours, theirs):
            raise _Mismatch(
                f"A model for '{ours.name}' cannot predict '{theirs.name}' of this data. Give it "
                "the same target as the training data, prepared in the same way."
            )
        if theirs is None or theirs is ours or not (ours.is_discrete and theirs.is_discrete):
            return None, []
        if theirs == ours or renamed_from(ours) is None:
            places = np.array(match_names(ours.values, theirs.values))
        else:
            in_ours = value_places(ours, theirs.values, [True] * len(theirs.values))
            places = np.array(
                [in_ours.index(p) if p in in_ours else -1 for p in range(len(ours.values))]
            )
        if (places < 0).all() and name_key(ours.name) != name_key(theirs.name):
            raise _Mismatch(f"A model for '{ours.name}' cannot predict '{theirs.name}'.")
        return [places], [len(theirs.values)]

    def backmap_probs(self, probs: Array, n_values: list[Any], backmappers: Any) -> Array:
        """Not renormalised: votes for a class that the data lacks are not votes for another."""
        if backmappers is None:
            return probs
        return np.asarray(probs @ (backmappers[0][:, None] == np.arange(n_values[0])))

    def backmap_value(self, value: Array, _probs: Any, n_values: Any, backmappers: Any) -> Array:
        """A class that the data lacks becomes missing. Orange would put the runner-up there."""
        if backmappers is None:
            return value
        places = np.where(backmappers[0] < 0, np.nan, backmappers[0])
        return np.asarray(places.take(value.astype(int)))


def _is_same_number(ours: Variable, theirs: Variable) -> bool:
    is_namesake = theirs.is_continuous and name_key(ours.name) == name_key(theirs.name)
    return bool(is_namesake and ours.compute_value == theirs.compute_value)


class _Mismatch(InputError, DomainTransformationError):
    """Stock widgets know the second kind as a fault of the data."""
