"""What earlier releases saved still opens, with the same calls. tools/make_fixtures.py made it."""

import json
import pickle
from ast import literal_eval
from pathlib import Path
from xml.etree import ElementTree

import pytest
from Orange.data import Table

from orangecontrib.quorum import CommitteeLearner, InputError, classify
from orangecontrib.quorum.evaluation import predictions
from orangecontrib.quorum.learning import models
from orangecontrib.quorum.widgets.base import QuorumWidget
from tests.reading import settings_of
from tests.tables import six_one_three
from tools.canvas import Canvas

SAVED = Path(__file__).parent / "saved"
each_format = pytest.mark.parametrize("folder", sorted(SAVED.iterdir()), ids=lambda path: path.name)


def digits(codes):
    return "".join(f"{code:.0f}" for code in codes)


def test_todays_formats_have_samples():
    for version in (models.FORMAT, predictions.FORMAT, QuorumWidget.settings_version):
        assert (SAVED / f"format-{version}").is_dir()


@each_format
def test_models(folder):
    data = Table(str(folder / "data.tab"))
    for name, expected in json.loads((folder / "calls.json").read_text()).items():
        model = pickle.loads((folder / f"{name}.pkcls").read_bytes())
        assert digits(classify(model, data).get_column("Prediction")) == expected


@each_format
def test_predictions(folder):
    votes = predictions.read_predictions(Table(str(folder / "predictions.tab"))).votes
    assert digits(votes.calls % 4) == json.loads((folder / "calls.json").read_text())["networks"]
    assert votes.vetoes.any()


@each_format
def test_workflow(folder):
    stored = ElementTree.parse(folder / "workflow.ows").iter("properties")
    with Canvas(folder / "workflow.ows") as canvas:
        canvas.settle()
        assert not canvas.messages("Error")
        assert len({widget.name for _, widget in canvas.widgets}) == 10
        for (_, widget), properties in zip(canvas.widgets, stored, strict=True):
            before, now = literal_eval(properties.text), settings_of(widget)
            for key in before.keys() - {"savedWidgetGeometry", "selection_key"}:
                assert now[key] == before[key], key
            assert any(value is not None for value in canvas.outputs(widget).values())


def test_newer_formats_are_refused(iris):
    model, table = CommitteeLearner(3)(iris), six_one_three()
    model.format += 1
    table.domain["Prediction"].attributes["quorum_format"] += 1
    with pytest.raises(InputError, match="newer"):
        pickle.loads(pickle.dumps(model))
    with pytest.raises(InputError, match="newer"):
        predictions.read_predictions(table)
