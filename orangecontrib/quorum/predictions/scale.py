"""Noticing new rows that are on another scale than the training rows."""

import numpy as np
from Orange.data import Table

from ..core.arrays import column_blocks
from ..core.messages import Note, listed
from ..data.tables import layout_of
from ..models.base import VotingModel

FAR_OUT_RANGES = 2
FAR_OUT_FACTOR = 5
SAMPLED_ROWS = 1_000


def scale_notes(model: VotingModel, aligned: Table) -> list[Note]:
    """Columns whose typical value lies far from all training values, or many that lie outside."""
    if model.ranges is None:
        return []
    low, high = model.ranges
    rows = np.arange(0, len(aligned), 1 + len(aligned) // SAMPLED_ROWS)
    middle = np.empty(len(low))
    for span, block in column_blocks(aligned.X, rows):
        block.sort(axis=0)
        known = (~np.isnan(block)).sum(axis=0)
        middle[span] = block[(known - 1) // 2, np.arange(block.shape[1])]
    comparable = (layout_of(aligned.domain).categories == 0) & (high > low)
    outside = np.fmax(low - middle, middle - high) / np.where(comparable, high - low, np.nan)
    # Positive values in a larger unit shrink towards 0, which may be close to the range's end.
    shrunk = comparable & (middle > 0) & (middle < low / FAR_OUT_FACTOR)
    suspects = (outside > FAR_OUT_RANGES) | shrunk
    # A slip in units moves all of a column's rows. One sample can have an extreme gene or two.
    if len(aligned) < 3 and suspects.sum() < 0.1 * comparable.sum():
        suspects[:] = False
    if (outside > 0).sum() > comparable.sum() / 2:
        suspects = outside > 0
    if not suspects.any():
        return []
    columns = np.flatnonzero(suspects)[np.argsort(-outside[suspects], kind="stable")]
    worst, features = columns[0], aligned.domain.attributes
    text = (
        f"Another scale than in training: {listed((features[c].name for c in columns), 3)}. "
        f"'{features[worst].name}' is typically {middle[worst]:.3g} here, but ran from "
        f"{low[worst]:.3g} to {high[worst]:.3g} in training. Check the units and connect the raw "
        "test data; or these samples come from another population."
    )
    return [Note("scale", text)]
