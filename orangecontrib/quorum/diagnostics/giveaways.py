"""A column that alone gives the class away."""

from collections.abc import Iterator

from ..core.arrays import dense_if_small
from ..core.messages import Note, listed
from ..core.selection.giveaways import giveaway_columns
from ..data.training import TrainingData


def giveaway_notes(training: TrainingData) -> Iterator[Note]:
    features = training.table.domain.attributes
    codes, measurements = giveaway_columns(dense_if_small(training.table.X), training.labels)
    for columns, is_code in ((codes, True), (measurements, False)):
        if len(columns):
            yield Note(
                "giveaway",
                f"One column alone gives the class away: "
                f"{listed(features[column].name for column in columns)}. If it is an id, a copy of "
                "the class or was recorded after the outcome, remove it in Select Columns.",
                leak=is_code,  # a measurement may be a true marker
            )
