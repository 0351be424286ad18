"""A committee's votes for Results that hold only its probabilities, as Test and Score's do."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from Orange.base import Learner
from Orange.data import Table
from Orange.evaluation import Results

from ..core.arrays import Array
from ..core.messages import InputError
from ..core.progress import Progress, step_progress
from ..core.voting.votes import Votes, pooled
from ..models.single import train_model


@dataclass(frozen=True)
class Source:
    """A learner, and the preprocessor that was fitted before it in each fold."""

    learner: Learner
    preprocessor: Callable[[Table], Table] | None = None


def votes_again(
    results: Results, source: Source, probabilities: Array, progress: Progress
) -> Votes | None:
    """Train on the same folds again. None unless the probabilities prove that it is the same."""
    if results.data is None or results.folds is None or results.row_indices is None:
        return None
    parts, places = [], []
    for number, fold in enumerate(results.folds):
        place = np.atleast_1d(np.arange(len(results.row_indices))[fold])
        test = results.row_indices[place]
        training = results.data[np.setdiff1d(np.arange(len(results.data)), test)]
        try:
            training = source.preprocessor(training) if source.preprocessor else training
            advance = step_progress(progress, number, len(results.folds))
            model = train_model(source.learner, training, advance)
            votes = model.votes(model.aligned(results.data[test]).table)
        except InputError:
            return None
        if not np.allclose(votes.probabilities, probabilities[place], rtol=0, atol=1e-9):
            return None
        parts.append(votes)
        places.append(place)
    return pooled(parts, places)
