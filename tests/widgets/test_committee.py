import re

import numpy as np
from Orange.classification import TreeLearner

from orangecontrib.quorum import load_dataset, make_noise
from orangecontrib.quorum.committee.network.network import Network
from orangecontrib.quorum.core.progress import Cancelled
from orangecontrib.quorum.datasets.simulated import SIMULATIONS
from tests.reading import choose, report_of, said, settings_of
from tests.tables import blobs, calls, changed, table_of, wine


def test_a_learner_is_there_without_data(canvas):
    widget = canvas.add("Committee")
    widget.controls.n_members.setValue(9)
    assert (widget.controls.required.text(), canvas.out(widget, "Learner").n_members) == (
        "6 of 9",
        9,
    )


def test_changing_the_votes_does_not_retrain(canvas):
    widget = canvas.feed(canvas.add("Committee"), {"Data": make_noise(60, 3)})
    before = canvas.outputs(widget)
    widget.controls.required.setValue(10)
    assert widget.task is None
    after = canvas.outputs(widget)
    assert after["Model"].members is before["Model"].members
    assert (before["Model"].quorum, after["Model"].quorum, after["Learner"].quorum) == (2 / 3, 1, 1)
    refused = [calls(sent["Training Predictions"]).count("Unknown") for sent in (before, after)]
    assert refused[0] < refused[1]
    assert canvas.add("Committee", **settings_of(widget)).controls.required.value() == 10


def test_shows_both_accuracies_and_its_advice(canvas, iris):
    widget = canvas.feed(canvas.add("Committee", max_iter=2), {"Data": iris})
    assert [name for name, _ in widget.scores()] == ["Training", "Held-out", "Majority baseline"]
    for text in (said(widget, "Warning"), widget.notes_view.text(), report_of(widget)):
        assert "Not converged" in text


def test_suspects_can_be_taken_further(canvas):
    data = wine()
    widget = canvas.feed(canvas.add("Committee"), {"Data": changed(data, Y=np.r_[2, data.Y[1:]])})
    np.testing.assert_array_equal(canvas.out(widget, "Suspect Samples").X, data.X[:1])


def test_another_learner_as_member(canvas, iris):
    widget = canvas.feed(canvas.add("Committee"), {"Data": iris, "Learner": TreeLearner()})
    assert not isinstance(canvas.out(widget, "Model").members[0].voter, Network)
    assert not widget.controls.hidden_units.isEnabled()


def test_a_million_iterations_stop_when_the_link_is_cut(canvas):
    widget = canvas.add("Committee", max_iter=1_000_000, tol=0, alpha=0, hidden_units=200)
    canvas.feed(widget, {"Data": make_noise(20_000, 20)}, wait=False)
    canvas.wait_for(lambda: widget.task is not None and widget.task.future.running())
    future = widget.task.future
    canvas.cut(widget, "Data")
    assert canvas.out(widget, "Model") is None
    canvas.wait_for(future.done)
    assert isinstance(future.exception(), Cancelled)


def test_users_text_stays_text_in_messages(canvas):
    widget = canvas.feed(
        canvas.add("Committee"), {"Data": table_of(*blobs(classes=1), classes=["<b>x</b>"])}
    )
    assert "'<b>x</b>'" in said(widget)
    on_canvas = " ".join(message.contents or "" for message in canvas.node(widget).state_messages())
    assert "&lt;b&gt;x" in on_canvas
    assert "&lt;b&gt;x" in widget.notes_view.text()


def test_lesson_data_offers_each_set_with_its_citation(canvas):
    widget = canvas.add("Lesson Data")
    shapes = []
    for index in range(widget.dataset_choice.count()):
        widget.dataset_choice.activated[int].emit(index)
        shapes.append(canvas.out(widget, "Data").X.shape)
        source = "Simulated" if widget.dataset in SIMULATIONS else r"\((19|20)\d\d\)"
        assert re.search(source, widget.about.text())
    assert shapes[:5] == [(63, 2308), (25, 2308), (24, 9485), (57, 3000), (186, 79)]
    assert shapes[5:11] == [(4721, 6), (3052, 6), (278, 8), (277, 8), (400, 3), (178, 3)]
    assert sorted(columns for _, columns in shapes[11:]) == [
        1,
        2,
        2,
        2,
        2,
        9,
        9,
        20,
        300,
        300,
        1000,
        1000,
    ]
    choose(widget.dataset_choice, "Seeded noise")
    widget.controls.informative.setValue(2000)
    assert canvas.out(widget, "Data") is None
    assert "informative columns" in said(widget)


def test_khans_outsiders_have_unknown_truth():
    test = load_dataset("khan-test")
    assert set(test.metas[np.isnan(test.Y), 0]) == {f"TEST-{n}" for n in (3, 5, 9, 11, 13)}
    assert "catenin" in test.domain[0].attributes["description"]


def test_size_and_penalty_start_at_automatic(canvas):
    widget = canvas.add("Committee")
    learner = canvas.out(widget, "Learner")
    assert (learner.hidden_units, learner.alpha) == (None, None)
    assert widget.controls.hidden_units.text() == widget.controls.alpha.text() == "Automatic"
    widget.controls.alpha.stepUp()
    assert canvas.out(widget, "Learner").alpha == 0


def test_the_error_target_shows_its_cost_and_the_columns_are_listed(canvas):
    data = make_noise(200, 10, informative=2)
    widget = canvas.feed(canvas.add("Committee", limit_errors=True), {"Data": data})
    for text in ("Refused: ", "Among calls", "95% interval", "high in C1"):
        assert text in report_of(widget)
    assert len(canvas.out(widget, "Columns Used")) == 10


def test_shuffled_tumours_have_no_names_that_look_like_patients(canvas):
    data = canvas.out(canvas.add("Lesson Data", shuffled=True), "Data")
    assert canvas.feed(canvas.add("Committee"), {"Data": data}).study.planned.groups == ()
    assert not any(name.startswith("EWS") for name in data.get_column("sample"))
