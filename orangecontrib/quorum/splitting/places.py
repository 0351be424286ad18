"""Places by latitude and longitude, where near ones are alike and so are split by area."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Array
from .areas import areas_of
from .descriptors import column_called
from .plan import SplitPlan
from .relations import Relation
from .search import Search
from .units import merge_units

_LATITUDE = r"(.*[\W_]|decimal)?(lat|latitude)([\W_].*)?"
_LONGITUDE = r"(.*[\W_]|decimal)?(lon|long|lng|longitude)([\W_].*)?"


def areas_in_doubt(search: Search, copies: Array) -> Iterator[Relation]:
    """Only the user knows whether a model is to fill in this map, or to serve somewhere else."""
    north = column_called(search.table, _LATITUDE)
    east = north and column_called(search.table, _LONGITUDE)
    if not (north and east and north.variable.is_continuous and east.variable.is_continuous):
        return
    if {north.name, east.name} & search.named:
        return
    degrees = np.column_stack([north.values, east.values])
    if not search.is_filled(degrees.sum(axis=1)):
        return
    places = degrees * [1, np.cos(np.radians(np.nanmean(north.values)))]
    areas = areas_of(places)
    if search.is_at_stake(SplitPlan(merge_units(copies, areas))):
        yield Relation(
            (north.name, east.name),
            areas,
            lambda row: "{:.2f}, {:.2f}".format(*degrees[areas == areas[row]].mean(axis=0)),
            "Places that lie near each other are alike",
            search.question("Will new samples come from other areas?", "groups", "for known areas"),
            places,
        )
