"""What our models share: they vote, and they match columns and classes by name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Table, Variable
from Orange.data.table import DomainTransformationError

from ..core.arrays import Array, Matrix, column_range
from ..core.messages import InputError, Note, listed
from ..core.progress import Progress, silent
from ..core.voting.votes import Votes
from ..data.alignment import align
from ..data.labels import class_places
from ..data.lineage import source_columns
from ..data.names import match_names, name_key
from ..data.tables import computed_columns, own_columns
from ..persistence import Saved


class VotingModel(Saved, Model):
    """`domain` holds just the training columns that the model needs.

    `ranges` has their lowest and highest training values. `trained` says, for each of `classes`,
    whether training saw it.
    """

    def __init__(
        self, source: Domain, inputs: Sequence[Sequence[Variable]], training: Table | None
    ) -> None:
        used = inputs[0] if len(inputs) == 1 else [column for own in inputs for column in own]
        needed = source_columns(used, source)
        whole = len(needed) == len(source.attributes)
        super().__init__(source if whole else Domain(needed, source.class_vars), source)
        self.original_data = training  # Orange leaves this out of a saved model
        self.ranges = None
        if training is not None:
            self.ranges = column_range(computed_columns(training, self.domain.attributes))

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

    def notes(self) -> list[Note]:
        """What anyone who applies this model should know."""
        return []

    def predict(self, X: Matrix) -> Any:
        return self.predict_storage(Table.from_numpy(Domain(self.domain.attributes), X.copy()))

    def member_inputs(self) -> list[Sequence[Variable]]:
        """The features that each member reads, after its recipe."""
        raise NotImplementedError

    def empty_column_notes(self, table: Table) -> list[Note]:
        """A column without any value is as good as missing. In one row, it is just a gap."""
        if self.ranges is None or len(table) < 2:
            return []
        empty = np.flatnonzero(np.isnan(column_range(table.X)[0]) & ~np.isnan(self.ranges[0]))
        if not len(empty):
            return []
        names = listed(self.domain.attributes[column].name for column in empty)
        text = f"There are no values in {names}, which the model needs. Fill in or retrain."
        return [Note("empty", text)]

    def data_to_model_domain(self, data: Table, progress_callback: Any = None) -> Table:
        """Stock widgets cannot show our warnings, so here each of them is an error."""
        try:
            aligned = align(data, self.domain)
        except InputError as error:
            raise _Mismatch(str(error)) from None
        notes = aligned.notes
        # A fold of the training table may have a column empty by chance.
        if own_columns(data, self.domain.attributes[:1]) is None:
            notes = notes + self.empty_column_notes(aligned.table)
        if notes:
            raise _Mismatch(" ".join(note.text for note in notes))
        return aligned.table

    def get_backmappers(self, data: Table) -> tuple[Any, list[Any]]:
        ours, theirs = self.domain.class_var, data.domain.class_var
        if theirs is None or theirs is ours or not (ours.is_discrete and theirs.is_discrete):
            return None, []
        places = np.array(match_names(ours.values, theirs.values))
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
        return np.take(np.where(backmappers[0] < 0, np.nan, backmappers[0]), value.astype(int))


class _Mismatch(InputError, DomainTransformationError):
    """Stock widgets know the second kind as a fault of the data."""
