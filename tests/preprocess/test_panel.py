"""With one panel for all members, a model needs just the columns that the recipe chose."""

import numpy as np
import pytest
from Orange.preprocess import Normalize, ProjectPCA

from orangecontrib.quorum import CommitteeLearner, NormalizeSamples, SelectFeatures, make_noise
from orangecontrib.quorum.data.lineage import source_columns

DATA = make_noise(60, 200, informative=8)


def panels(model):
    return {
        frozenset(column.name for column in source_columns(own, DATA.domain, counterparts=True))
        for own in model.member_inputs()
    }


@pytest.mark.parametrize(
    ("steps", "size", "needed"),
    [
        ([Normalize(), SelectFeatures(10)], 10, 10),
        ([NormalizeSamples("rank"), SelectFeatures(10)], 10, 200),  # a rank needs the whole row
        ([SelectFeatures(30), SelectFeatures(10)], 10, 10),
        ([SelectFeatures(30), ProjectPCA(6), SelectFeatures(2)], 30, 30),
    ],
    ids=["scaled", "ranks", "two selectors", "PCA between"],
)
def test_all_members_read_one_panel(steps, size, needed):
    model = CommitteeLearner(preprocessors=steps, shared_panel=True)(DATA)
    (panel,) = panels(model)
    assert (len(panel), len(model.domain.attributes)) == (size, needed)
    assert len(panels(CommitteeLearner(preprocessors=steps)(DATA))) > 1
    assert np.mean(model(DATA) == DATA.Y) > 0.8
