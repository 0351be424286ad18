"""A column that alone gives the class away."""

from collections.abc import Iterator

from ..core.arrays import dense_if_small
from ..core.messages import Note, listed
from ..data.training import TrainingData
from .giveaway_columns import giveaway_columns


def giveaways_in(training: TrainingData) -> list[tuple[list[str], bool]]:
    """The columns' names, with whether they are codes. A measurement may be a true marker."""
    features = training.table.domain.attributes
    codes, measurements = giveaway_columns(dense_if_small(training.table.X), training.labels)
    kinds = (codes, True), (measurements, False)
    return [
        ([features[at].name for at in columns], is_code)
        for columns, is_code in kinds
        if len(columns)
    ]


def giveaway_notes(training: TrainingData) -> Iterator[Note]:
    for names, is_code in giveaways_in(training):
        yield Note(
            "giveaway",
            f"One column alone gives the class away: {listed(names)}. If it is an id, a copy of "
            "the class or was recorded after the outcome, remove it in Select Columns.",
            leak=is_code,
        )
