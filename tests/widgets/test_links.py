"""The link that a drag makes is the safe one."""

from itertools import combinations, product

import pytest
from Orange.base import Learner, Model
from Orange.classification import KNNLearner
from Orange.preprocess import Normalize, Preprocess
from orangecanvas.document.commands import RemoveLinkCommand
from orangecanvas.scheme import Scheme, SchemeLink, SchemeNode
from orangecanvas.scheme.link import compatible_channels, resolved_valid_types

from orangecontrib.quorum import BalanceClasses, SelectFeatures, make_noise
from orangecontrib.quorum.runner.application import widget_registry
from tests.reading import said
from tools.workflows import widget_named

OURS = [description.name for description in widget_registry().widgets("Quorum")]
STOCK_SINKS = [
    "Test and Score",
    "Predictions",
    "Permutation Plot",
    "Parameter Fitter",
    "Save Model",
]
STOCK_LEARNERS = ["Logistic Regression", "SVM", "Tree", "Stacking", "Calibrated Learner", "PLS"]


def carries_no_data(port):
    kinds = resolved_valid_types(port.types)
    return bool(kinds) and all(issubclass(kind, (Learner, Model, Preprocess)) for kind in kinds)


def offers(source_name, sink_name, taken=()):
    """What a drag would link, best first, with the sink's `taken` ports in use."""
    scheme = Scheme()
    source, sink = (SchemeNode(widget_named(name)[0]) for name in (source_name, sink_name))
    scheme.add_node(source)
    scheme.add_node(sink)
    for name in taken:
        port = sink.input_channel(name)
        for description in widget_registry().widgets():
            if fitting := [out for out in description.outputs if compatible_channels(out, port)]:
                scheme.add_node(other := SchemeNode(description))
                scheme.add_link(SchemeLink(other, fitting[0], sink, port))
                break
    return scheme.propose_links(source, sink)


def subsets(sink_name):
    names = [port.name for port in widget_named(sink_name)[0].inputs]
    return [taken for size in range(len(names) + 1) for taken in combinations(names, size)]


@pytest.mark.parametrize("source", OURS)
def test_ours_give_a_model_learner_or_preprocessor_wherever_one_is_taken(source):
    for sink in OURS + STOCK_SINKS + STOCK_LEARNERS:
        if not any(carries_no_data(out) for out, *_ in offers(source, sink)):
            continue
        for taken in subsets(sink):
            assert carries_no_data(offers(source, sink, taken)[0][0]), (sink, taken)


@pytest.mark.parametrize("source", [*STOCK_LEARNERS, "Preprocess"])
def test_so_do_stock_widgets_where_that_port_of_ours_is_free(source):
    for sink in OURS:
        wanted = {port.name for out, port, _ in offers(source, sink) if carries_no_data(out)}
        for taken in subsets(sink):
            if wanted - set(taken):
                assert carries_no_data(offers(source, sink, taken)[0][0]), (sink, taken)


@pytest.mark.parametrize(
    ("source", "sink", "output"),
    [
        ("Committee", "Classify", "Model"),
        ("Committee", "Predictions", "Model"),
        *product(
            ["Committee", "Preprocess in CV"], ["Cross-Validate", "Test and Score"], ["Learner"]
        ),
        *product(
            ["Select Features", "Preprocess"],
            ["Cross-Validate", "Overfitting Curves"],
            ["Preprocessor"],
        ),
        ("Select Features", "Committee", "Preprocessor"),
        ("Classification Plot", "Unknown-Aware Confusion Matrix", "Predictions"),
        ("Test and Score", "Unknown-Aware Confusion Matrix", "Evaluation Results"),
    ],
)
def test_the_usual_links_need_no_dialog(source, sink, output):
    best, *others = offers(source, sink)
    assert best[0].name == output
    assert all(other[2] < best[2] for other in others)


@pytest.mark.parametrize("name", ["Cross-Validate", "Overfitting Curves"])
def test_the_preprocessor_input_is_fitted_inside_the_folds(canvas, name):
    inputs = {
        "Data": make_noise(60, 2000),
        "Learner": KNNLearner(),
        "Preprocessor": SelectFeatures(),
    }
    widget = canvas.feed(canvas.add(name, axis="rows", measure="error"), inputs)
    assert not said(widget) + said(widget, "Warning")
    if name == "Cross-Validate":
        training, held_out = (
            widget.result.learner.training.accuracy,
            widget.result.learner.forced.value,
        )
    else:
        training, held_out = (
            1 - e[-1].mean() for e in (widget.result.training, widget.result.held_out)
        )
    assert training > 0.85 > 0.65 > held_out


def test_undoing_a_cut_link_restores_the_order_of_steps(canvas):
    widget = canvas.feed(canvas.add("Preprocess in CV"), {"Learner": KNNLearner()})
    steps = [Normalize(), SelectFeatures(2), BalanceClasses()]
    for slot, step in enumerate(steps):
        canvas.send(widget, "Preprocessor", step, slot=slot)
    widget.step_list.setCurrentRow(2)
    widget.move_step(-1)
    before = canvas.out(widget, "Learner").preprocessors
    for link in canvas.scheme.find_links(sink_node=canvas.node(widget))[1:]:
        undoable = RemoveLinkCommand(canvas.scheme, link)
        undoable.redo()
        assert len(canvas.out(widget, "Learner").preprocessors) == 2
        undoable.undo()
        assert canvas.out(widget, "Learner").preprocessors == before


def test_cross_validate_gives_our_matrix_its_predictions():
    output, port, _ = offers("Cross-Validate", "Unknown-Aware Confusion Matrix")[0]
    assert (output.name, port.name) == ("Predictions", "Data")
    assert offers("Cross-Validate", "ROC Analysis")[0][0].name == "Evaluation Results"
