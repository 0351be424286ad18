"""A Table with a row for each feature, as several widgets send."""

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from ..core.arrays import Array


def feature_table(
    source: Domain,
    columns: Array,
    figures: dict[str, Array],
    name: str,
    further: dict[str, list[str]] | None = None,
) -> Table:
    """Figures about features, with their names and, where they have them, their descriptions."""
    features = [source.attributes[column] for column in columns]
    texts = {"Feature": [feature.name for feature in features], **(further or {})}
    descriptions = [str(feature.attributes.get("description", "")) for feature in features]
    if any(descriptions):
        texts["Description"] = descriptions
    table = Table.from_numpy(
        Domain(list(map(ContinuousVariable, figures)), None, list(map(StringVariable, texts))),
        np.column_stack(list(figures.values())),
        metas=np.array(list(texts.values()), object).T.copy(),
    )
    table.name = name
    return table
