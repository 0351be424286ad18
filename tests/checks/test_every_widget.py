"""Each of Orange's widgets between noise and a score, set to use the labels if it can."""

import numpy as np
import pytest
from Orange.evaluation import CA, R2
from Orange.widgets.data.owdiscretize import Methods, VarHint
from Orange.widgets.data.owfeatureconstructor import ContinuousDescriptor
from Orange.widgets.visualize.owboxplot import DiscDataRange
from orangecanvas.scheme import SchemeLink

from orangecontrib.quorum import make_noise
from orangecontrib.quorum.checks.canvas.kinds import LISTS
from orangecontrib.quorum.checks.finding import Grade
from orangecontrib.quorum.runner.application import known_widgets
from orangecontrib.quorum.studies.audit import Verdict
from tests.auditing import traced
from tests.checks.twins import SCRIPT, WIDGETS
from tests.tables import changed

NOISE, WIDE = make_noise(80, 30), make_noise(80, 600)
NUMBER = make_noise(80, 30, numeric=True)
GAPS = changed(NOISE, X=np.where(np.random.default_rng(0).random((80, 30)) < 0.3, np.nan, NOISE.X))
FIRST_CLASS = np.flatnonzero(NOISE.Y == 0).tolist()
POINTS = {"selection": [(row, 1) for row in FIRST_CLASS]}
# On 80 rows of noise, these are over three standard errors.
BEATS_CHANCE = {True: 0.68, False: 0.15}
STOCK = [each for each in known_widgets().widgets() if each.qualified_name.startswith("Orange.")]


def tables_of(description):
    return [each for each in description.outputs if "Orange.data.table.Table" in each.types]


def _select_rows(widget):
    widget.remove_all()
    widget.add_row(widget.data.domain["class"], 0, [1])
    widget.conditions_changed()


def _split(widget):
    widget.attribute = widget.data.domain["class"]
    widget.apply.now()


def _aggregate(widget):
    widget.variables, widget.selection_method = [widget.data.domain["y"]], widget.SelectManually
    widget.commit.now()


def _box(widget):
    widget.attribute, widget.group_var = widget.dataset.domain["class"], None
    widget.update_graph()
    widget.selection = (DiscDataRange("C1", None),)
    widget.commit()


def _bars(widget):
    widget.var, widget.cvar = widget.data.domain["class"], None
    widget._on_var_changed()
    widget.selected_bars = {"C1"}
    widget.apply.now()


def _sieve(widget):
    widget.attr_x, widget.attr_y = widget.discrete_data.domain.class_var, widget.attr_y
    widget.attr_changed()
    widget.selection = set(range(len(widget.areas) // 2))
    widget.update_selection()


def _mosaic(widget):
    widget.variable1, widget.variable2 = widget.data.domain["class"], None
    widget.attr_changed()
    widget.selection = {0}
    widget.send_selection()


def _leaves(widget):
    for node in widget.scene.nodes():
        node.setSelected(not node.node_inst.children and bool(node.node_inst.value.argmax() == 0))
    widget.update_selection()


def _create_class(widget):
    widget.attribute = widget.data.domain["class"]
    widget.update_rules()
    for (_, pattern), text in zip(widget.line_edits, ("C1", "C2"), strict=False):
        pattern.setText(text)
    widget.class_name = "again"
    widget.apply()


# For each widget that can use the labels: its data, its settings, and what is done in its window.
USING_LABELS = {
    "Rank": (WIDE, {"nSelected": 20}, None),
    "Preprocess": (WIDE, WIDGETS["Best"][1], None),
    "Python Script": (WIDE, {"scriptText": SCRIPT.replace("(3)", "(10)")}, None),
    "Discretize": (make_noise(24, 3000), {"var_hints": {None: VarHint(Methods.MDL, ())}}, None),
    "Impute": (GAPS, {"_default_method_index": 4}, None),
    "Formula": (NUMBER, {"descriptors": [ContinuousDescriptor("made", "y + x1", None)]}, None),
    "Aggregate Columns": (NUMBER, {}, _aggregate),
    "PLS": (make_noise(80, 200, numeric=True), {}, None),
    "Split": (NOISE, {}, _split),
    "Create Class": (NOISE, {}, _create_class),
    "Select Rows": (NOISE, {}, _select_rows),
    "Data Sampler": (
        NOISE,
        {"sampling_type": 1, "replacement": True, "sampleSizeNumber": 400},
        None,
    ),
    "Data Table": (
        NOISE,
        {"stored_selection": {"rows": FIRST_CLASS, "columns": [*range(31)]}},
        None,
    ),
    **dict.fromkeys(("Scatter Plot", "Radviz", "MDS", "t-SNE"), (NOISE, POINTS, None)),
    "Linear Projection": (NOISE, POINTS, None),
    "FreeViz": (NOISE, {}, lambda widget: widget._run()),
    "Bar Plot": (NOISE, {"selection": FIRST_CLASS}, None),
    "Line Plot": (NOISE, {"selection": FIRST_CLASS}, None),
    "Heat Map": (NOISE, {"selected_rows": FIRST_CLASS}, None),
    "Box Plot": (NOISE, {}, _box),
    "Distributions": (NOISE, {}, _bars),
    "Sieve Diagram": (NOISE, {}, _sieve),
    "Mosaic Display": (NOISE, {}, _mosaic),
    "Tree Viewer": (NOISE, {}, _leaves),
    "Confusion Matrix": (NOISE, {}, lambda widget: widget.select_correct()),
    "Predictions": (NOISE, {}, None),
    "Test and Score": (NOISE, {"resampling": 4}, None),
    "SVM": (NOISE, {}, None),
}
# What stands before a widget that takes no table, or needs more.
BEFORE = {
    "Distances": ("Distance Matrix", "Distance Map", "Hierarchical Clustering"),
    "Tree": ("Tree Viewer", "Pythagorean Tree", "Predictions", "Test and Score"),
    "CN2 Rule Induction": ("CN2 Rule Viewer",),
}
# These must be among those that beat chance, or the test would prove nothing.
KNOWN_TO_LEAK = set(USING_LABELS) - {"Impute", "SVM"}


def drag(canvas, source, sink, output=None):
    start, end = canvas.node(source), canvas.node(sink)
    for own, port, _ in canvas.scheme.propose_links(start, end):
        if output in (None, own.id) and not canvas.scheme.find_links(
            sink_node=end, sink_channel=port
        ):
            canvas.scheme.add_link(SchemeLink(start, own, end, port))
            return


def set_up(canvas, name):
    data, settings, act = USING_LABELS.get(name, (NOISE, {}, None))
    source, widget = canvas.add_source(data), canvas.add(name, **settings)
    for helper in (helper for helper, names in BEFORE.items() if name in names):
        drag(canvas, source, before := canvas.add(helper))
        drag(canvas, before, widget)
    if name == "Confusion Matrix":
        drag(canvas, source, before := canvas.add("Test and Score"))
        drag(canvas, canvas.add("Logistic Regression"), before)
        drag(canvas, before, widget)
    for port in canvas.node(widget).input_channels():
        is_needed = port.id in ("data", "train_data", "extra_data", "template_data", "reference")
        is_needed |= port.id == "primary_data" or name == "Select by Data Index"
        if is_needed and "Orange.data.table.Table" in port.types:
            canvas.link(source, "Data", widget, port.name)
    canvas.settle()
    if act:
        act(widget)
    return widget


def score_after(canvas, widget, output):
    """If the widget added columns to all the rows, those are the features."""
    columns, test = canvas.add("Select Columns"), canvas.add("Test and Score")
    canvas.link(widget, output.name, columns, "Data")
    canvas.settle()
    if (data := columns.data) is None or len(data) < 20 or not data.domain.class_vars:
        return None
    added = [column for column in columns.meta_attrs if column.is_primitive()]
    if (added := added + columns.class_attrs[1:]) and "selected" not in output.id:
        columns.meta_attrs[:], columns.class_attrs[1:] = [], []
        columns.used_attrs[:] = added
        columns.commit.now()
    canvas.link(columns, "Data", test, "Data")
    for learner in ("kNN", "Tree"):
        canvas.link(canvas.add(learner), "Learner", test, "Learner")
    return test


def beats_chance(canvas, test):
    results = canvas.out(test, "Evaluation Results")
    if results is None or not len(results.predicted):
        return False
    has_classes = results.domain.has_discrete_class
    majority = np.unique(results.actual, return_counts=True)[1].max() / len(results.actual)
    score = (CA if has_classes else R2)(results).max()
    return score > max(BEATS_CHANCE[has_classes], has_classes * (majority + 0.1))


def test_every_widget_is_on_one_list():
    kinds = [each.qualified_name.rpartition(".")[2] for each in known_widgets().widgets()]
    assert len(kinds) > 100
    assert {kind: n for kind in kinds if (n := sum(kind in own for own in LISTS)) != 1} == {}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "description",
    [each for each in STOCK if each.inputs and tables_of(each) and "obsolete" not in each.id],
    ids=lambda d: d.name,
)
def test_a_score_over_chance_is_a_leak_that_names_the_widget(canvas, description):
    widget = set_up(canvas, description.name)
    tests = [score_after(canvas, widget, output) for output in tables_of(description)]
    leaked = [canvas.node(test) for test in filter(None, tests) if beats_chance(canvas, test)]
    assert leaked or description.name not in KNOWN_TO_LEAK
    if not leaked:
        return
    for each in traced(canvas).scores:
        if each.node.handle in leaked:
            leaks = [finding for finding in each.all_findings if finding.grade is Grade.LEAK]
            assert each.verdict is Verdict.LEAK, each
            assert canvas.node(widget) in [n.handle for f in leaks for n in f.blamed], leaks
