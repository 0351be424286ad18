"""What our models share: they vote, and they match columns and classes by name."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from Orange.classification.base_classification import ModelClassification
from Orange.data import Domain, Table, Variable
from Orange.data.table import DomainTransformationError

from ..core.arrays import Array, Matrix
from ..core.messages import InputError
from ..core.progress import Progress, silent
from ..data.alignment import Aligned, align
from ..data.computation import computed_columns
from ..data.labels import class_places, read_classes
from ..data.lineage import normalised_within_samples, source_columns
from ..data.names import match_names, name_key
from ..data.privacy import without_unneeded_values
from ..data.renaming import renamed_from, value_places
from ..data.tables import in_memory, layout_of, own_columns
from ..data.training import row_weights
from ..saved.models import Saved
from .cohort import CohortShift, check_no_column_is_filled_in, cohort_shift, on_training_scale
from .profile import Profile
from .votes import Votes


class VotingModel(Saved, ModelClassification):
    """`domain` holds just the training columns that the model needs.

    `trained` says, for each of `classes`, whether training saw it. `pipeline` says in words how it
    was trained, and `choice` which learner was picked, where the maker knew that.
    """

    pipeline = choice = ""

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
        if training is None or not (self.domain.has_discrete_class and self.domain.attributes):
            return None
        matrix = computed_columns(training, self.domain.attributes)
        labels = read_classes(training, training.domain.class_var).codes
        return Profile.of(matrix, labels, row_weights(training), layout_of(self.domain).categories)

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
        return votes.refusing_empty_rows(aligned.X)

    def _votes(self, aligned: Table, progress: Progress) -> Votes:
        raise NotImplementedError

    def votes_on(self, data: Table, progress: Progress = silent) -> Votes:
        """The votes on raw rows."""
        return self.votes(self.aligned(data).table, progress)

    def warnings(self) -> list[str]:
        """Where the model falls short of what was asked of it."""
        return []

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
        return cohort_shift(self.profile, aligned, lambda rows: self.votes(rows).forced_calls)

    def data_to_model_domain(self, data: Table, progress_callback: Any = None) -> Table:
        """Stock widgets cannot show our warnings, so here what spoils the calls is an error."""
        try:
            data = in_memory(data)
            aligned = self.aligned(data)
            problems = list(aligned.warnings)
            # Folds, and the altered rows of an explanation, come from the training table itself.
            if own_columns(data, self.domain.attributes[:1]) is None:
                shift = self.check_cohort(data, aligned.table)
                if shift and shift.too_large:
                    problems.append(f"{shift.text} To make calls all the same, use Classify.")
        except InputError as error:
            problems = [str(error)]
        if problems:
            raise _Mismatch(" ".join(problems))
        return aligned.table

    def get_backmappers(self, data: Table) -> tuple[Any, list[Any]]:
        ours, theirs = self.domain.class_var, data.domain.class_var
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


class _Mismatch(InputError, DomainTransformationError):
    """Stock widgets know the second kind as a fault of the data."""
