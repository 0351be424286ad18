"""Leaking workflows, each beside a sound near twin, and how to build them on a real canvas.

A workflow is chains of titles. `Title.output > input:Title` names ports by id where a drag would
not do. A title's first word picks its widget from WIDGETS or its table from TABLES.
"""

import re
from itertools import pairwise

import numpy as np
from Orange.data import Table
from Orange.widgets.data.owdiscretize import Methods, VarHint
from Orange.widgets.data.owfeatureconstructor import ContinuousDescriptor
from Orange.widgets.data.owpreprocess import DiscretizeEditor
from orangecanvas.scheme import SchemeLink

from orangecontrib.quorum import make_noise
from tests.tables import changed, diabetes
from tools import simulated

NOISE = make_noise(60, 40)
RARE = make_noise(160, 12, imbalance=3)
GAPS = np.where(np.random.default_rng(0).random(NOISE.X.shape) < 0.05, np.nan, NOISE.X)
TABLES = {
    "Noise": NOISE,
    "Reloaded": make_noise(60, 40),
    "Fresh": make_noise(60, 40, seed=1),
    "Wide": make_noise(40, 2000),
    "Gaps": changed(NOISE, X=GAPS),
    "Iris": Table("iris"),
    "Diabetes": diabetes(),
    "Patients": simulated.patients(columns=30),
    "Walks": simulated.walks(),
    "Doubled": simulated.doubled_answers(),
    "Rare": RARE,
    "Smote": simulated.with_synthetic_rows(RARE),
    "Replicates": simulated.with_near_copies(NOISE),
    "Treated": simulated.with_column(NOISE, "drug", NOISE.Y, feature=True),
    "Batches": simulated.batched(
        np.arange(120) // 40, np.arange(120) % 40 < np.repeat([4, 20, 36], 40)
    ),
}


def recipe(*steps):
    steps = [(f"orange.preprocess.{name}", options) for name, options in steps]
    return "Preprocess", {"storedsettings": {"name": "", "preprocessors": steps}}


def bins(method, *arguments):
    return "Discretize", {"var_hints": {None: VarHint(method, arguments)}}


def formula(expression):
    return "Formula", {"descriptors": [ContinuousDescriptor("made", expression, None)]}


SCRIPT = """from orangecontrib.quorum import *
out_data = in_data and SelectFeatures(3)(in_data)
if out_data:
    out_data.attributes = {}"""
WIDGETS = {
    "Test": ("Test and Score", {}),
    "OnTrain": ("Test and Score", {"resampling": 4}),
    "OnTest": ("Test and Score", {"resampling": 5}),
    "Permute": ("Permutation Plot", {"n_permutations": 2}),
    "Fitter": ("Parameter Fitter", {}),
    "Predictions": ("Predictions", {}),
    "Validate": ("Cross-Validate", {"folds": 3}),
    "Ungrouped": ("Cross-Validate", {"folds": 3, "group_name": ""}),
    "Leakage": ("Leakage Check", {"folds": 3, "permutations": 2}),
    "Curves": ("Overfitting Curves", {"axis": "rows"}),
    "Committee": ("Committee", {"n_members": 3}),
    "Classify": ("Classify", {}),
    "Matrix": ("Unknown-Aware Confusion Matrix", {}),
    "Correct": ("Confusion Matrix", {}),
    "kNN": ("kNN", {}),
    "Tree": ("Tree", {}),
    "Logistic": ("Logistic Regression", {}),
    "Rank": ("Rank", {}),
    "Select": ("Select Features", {"k": 5}),
    "Best": recipe(("fss", {"score": 5, "strategy": 1, "k": 5})),
    "Scale": recipe(("scale", {})),
    "EntropyStep": recipe(("discretize", {"method": DiscretizeEditor.EntropyMDL, "force": True})),
    "Entropy": bins(Methods.MDL),
    "Quartiles": bins(Methods.EqualFreq, 4),
    "Impute": ("Impute", {"_default_method_index": 2}),
    "PCA": ("PCA", {}),
    "PLS": ("PLS", {}),
    "FreeViz": ("FreeViz", {}),
    "Sampler": ("Data Sampler", {}),
    "Other": ("Data Sampler", {"sampleSizePercentage": 40}),
    "Bootstrap": ("Data Sampler", {"sampling_type": 3}),
    "Concatenate": ("Concatenate", {}),
    "Merge": ("Merge Data", {}),
    "Apply": ("Apply Domain", {}),
    "Columns": ("Select Columns", {"use_input_features": True}),
    "Promote": ("Select Columns", {}),
    "DropMetas": ("Select Columns", {}),
    "DropLast": ("Select Columns", {}),
    "WithClass": formula("petal_width + (iris == 'Iris-setosa')"),
    "WithoutClass": formula("petal_width + petal_length"),
    "Silhouette": ("Silhouette Plot", {}),
    "Correlations": ("Correlations", {}),
    "Above": ("Select Rows", {}),
    "Below": ("Select Rows", {}),
    "OneFeature": ("Select Rows", {}),
    "Outliers": ("Outliers", {}),
    "BestThenPCA": recipe(("fss", {"score": 5, "strategy": 1, "k": 5}), ("pca", {})),
    "Scatter": ("Scatter Plot", {}),
    "Script": ("Python Script", {"scriptText": SCRIPT}),
    "Harmless": ("Python Script", {"scriptText": "out_data = in_data"}),
    "Save": ("Save Data", {}),
    "Audit": ("Workflow Audit", {"shuffles": 6}),
}


def _promote(widget):
    """Makes the first new meta a feature."""
    widget.used_attrs.append(widget.meta_attrs.pop(0))


def _condition(place, operator, value):
    """On the column at that place among the metas, or else on the first feature."""

    def act(widget):
        domain = widget.data.domain
        widget.remove_all()
        widget.add_row(domain[0] if place is None else domain.metas[place], operator, [value])
        widget.conditions_changed()

    return act


def _correlate_with_the_target(widget):
    widget.feature = widget.data.domain.class_var
    widget._feature_combo_changed()


# What the user does in a window, once data has reached it.
ACTIONS = {
    "Promote": _promote,
    "DropMetas": lambda widget: widget.meta_attrs.clear(),
    "DropLast": lambda widget: widget.used_attrs.pop(-1),
    "Above": _condition(-2, 4, "0"),
    "Below": _condition(-2, 2, "0.4"),
    "OneFeature": _condition(None, 4, "0"),
    "Correlations": _correlate_with_the_target,
    "Correct": lambda widget: widget.select_correct(),
}


def build(canvas, text):
    """Returns the widgets by title."""
    widgets = {}

    def node_of(title):
        if title not in widgets:
            kind = title.split()[0]
            if kind in TABLES:
                widgets[title] = canvas.add_source(TABLES[kind])
            else:
                widgets[title] = canvas.add(WIDGETS[kind][0], **WIDGETS[kind][1])
            canvas.node(widgets[title]).title = title
        return canvas.node(widgets[title])

    for chain in text.split(";"):
        stops = [
            re.fullmatch(r"(?:(\w+):)?([^.]+)(?:\.(\w+))?", s.strip()) for s in chain.split(">")
        ]
        node_of(stops[0][2])
        for source, sink in pairwise(stops):
            start, end = node_of(source[2]), node_of(sink[2])
            output, port = next(
                (output, port)
                for output, port, _ in canvas.scheme.propose_links(start, end)
                if source[3] in (None, output.id) and sink[1] in (None, port.id)
            )
            canvas.scheme.add_link(SchemeLink(start, output, end, port))
    canvas.settle()
    for title, widget in widgets.items():
        if act := ACTIONS.get(title.split()[0]):
            act(widget)
            canvas.settle()
            getattr(widget.commit, "now", widget.commit)()
            canvas.settle()
    return widgets


TEST, SPLIT = "kNN.learner > Test", "Noise > Sampler"
LEFT, RIGHT = "Sampler.data_sample", "Sampler.remaining_data"
PREDICT = "Tree.model > Predictions"
CV = "kNN.learner > Validate"
AS_FEATURE = f"Noise > Predictions.annotated > Promote > Test; {TEST}"
CALLED = "Fresh > Logistic.model > Predictions; Noise > Predictions.annotated"
SCALED = f"Noise > Scale.preprocessed_data > {PREDICT}"
BEST = "Best.preprocessed_data"
# The leaking workflow, a widget that must be blamed, and the sound twin.
TWINS = {
    "the same table": (
        f"Noise > {PREDICT}; Noise > Predictions",
        "Predictions",
        f"Noise > {PREDICT}; Fresh > Predictions",
    ),
    "a file loaded twice": (
        "Noise > Committee.model > Classify; Reloaded > Classify",
        "Classify",
        "Noise > Committee.model > Classify; Fresh > Classify",
    ),
    "overlapping samples": (
        f"Noise > {LEFT} > {PREDICT}; Noise > Other.data_sample > Predictions",
        "Other",
        f"Noise > {LEFT} > {PREDICT}; {RIGHT} > Predictions",
    ),
    "test on train data": (
        "Noise > OnTrain; kNN.learner > OnTrain",
        "OnTrain",
        f"Noise > Test; {TEST}",
    ),
    "all rows as test data": (
        f"Noise > {LEFT} > OnTest; Noise > test_data:OnTest; kNN.learner > OnTest",
        "Sampler",
        f"Noise > {LEFT} > OnTest; {RIGHT} > test_data:OnTest; kNN.learner > OnTest",
    ),
    "training predictions": (
        "Noise > Committee.predictions > Matrix",
        "Committee",
        "Noise > Validate.predictions > Matrix; Committee.learner > Validate",
    ),
    "predictions as a feature": (
        f"Noise > Logistic.model > Predictions; {AS_FEATURE}",
        "Predictions",
        f"Fresh > Logistic.model > Predictions; {AS_FEATURE}",
    ),
    "Rank": (f"Noise > Rank > Test; {TEST}", "Rank", f"Noise > Rank; Noise > Test; {TEST}"),
    "Rank before ours": (
        f"Noise > Rank > Validate; {CV}",
        "Rank",
        f"Noise > Validate; Select > Validate; {CV}",
    ),
    "Rank before a sampler": (
        f"Noise > Rank > {LEFT} > {PREDICT}; {RIGHT} > Predictions",
        "Rank",
        f"Noise > {LEFT} > Rank > {PREDICT}; {RIGHT} > Predictions",
    ),
    "Rank beside the split": (
        f"Noise > Rank > {PREDICT}; Noise > {RIGHT} > Predictions",
        "Rank",
        f"Noise > {LEFT} > Rank > {PREDICT}; {RIGHT} > Predictions",
    ),
    "Rank's list of features": (
        f"Noise > Rank.features > Columns; Noise > Columns.data > Test; {TEST}",
        "Rank",
        f"Fresh > Rank.features > Columns; Noise > Columns.data > Test; {TEST}",
    ),
    "Rank as a template": (
        f"Noise > Rank > template_data:Apply; Noise > {RIGHT} > data:Apply > Test; {TEST}",
        "Rank",
        f"Noise > {LEFT} > Rank > template_data:Apply; {RIGHT} > data:Apply > Test; {TEST}",
    ),
    "Rank before PCA": (
        f"Noise > Rank > PCA.transformed_data > Test; {TEST}",
        "Rank",
        f"Noise > PCA.transformed_data > Test; {TEST}",
    ),
    "Rank through a merge": (
        f"Noise > PCA.transformed_data > Merge > Test; Noise > Rank > extra_data:Merge; {TEST}",
        "Rank",
        f"Noise > data:Merge > Test; Noise > Rank > extra_data:Merge; {TEST}",
    ),
    "Rank for a numeric target": (
        f"Diabetes > Rank > Test; {TEST}",
        "Rank",
        f"Diabetes > Test; {TEST}",
    ),
    "Rank before Permutation Plot": (
        "Noise > Rank > Permute; kNN.learner > Permute",
        "Rank",
        "Noise > Permute; Best.preprocessor > kNN.learner > Permute",
    ),
    "Preprocess": (
        f"Noise > {BEST} > Test; {TEST}",
        "Best",
        f"Noise > Scale.preprocessed_data > Test; {TEST}",
    ),
    "Preprocess with both links": (
        f"Noise > {BEST} > Test; Best.preprocessor > Test; {TEST}",
        "Best",
        f"Noise > Best.preprocessor > Test; Noise > Test; {TEST}",
    ),
    "Preprocess that also projects": (
        f"Noise > BestThenPCA.preprocessed_data > Validate; {CV}",
        "BestThenPCA",
        f"Noise > Validate; BestThenPCA.preprocessor > Validate; {CV}",
    ),
    "rows with a good silhouette": (
        f"Noise > Silhouette.annotated_data > Above > Test; {TEST}",
        "Silhouette",
        f"Noise > Silhouette.annotated_data > OneFeature > Test; {TEST}",
    ),
    "rows with a small error": (
        f"{CALLED} > Below > Test; {TEST}",
        "Below",
        f"{CALLED} > OneFeature > Test; {TEST}",
    ),
    "columns that correlate with the target": (
        f"Diabetes > Correlations.features > Columns; Diabetes > Columns.data > Test; {TEST}",
        "Correlations",
        f"Diabetes > Correlations.data > Test; {TEST}",
    ),
    "Select Features": (
        "Noise > Select.reduced > Committee",
        "Select",
        "Noise > Select.preprocessor > Committee; Noise > Committee",
    ),
    "entropy": (f"Iris > Entropy > Test; {TEST}", "Entropy", f"Iris > Quartiles > Test; {TEST}"),
    "entropy in Preprocess": (
        f"Iris > EntropyStep.preprocessed_data > Test; {TEST}",
        "EntropyStep",
        f"Iris > Test; EntropyStep.preprocessor > Test; {TEST}",
    ),
    "PLS scores": (
        f"Diabetes > PLS.data > Promote > Test; {TEST}",
        "PLS",
        f"Diabetes > PLS.data > Test; {TEST}",
    ),
    "FreeViz coordinates": (
        f"Iris > FreeViz.annotated_data > Promote > Test; {TEST}",
        "FreeViz",
        f"Iris > FreeViz.annotated_data > Test; {TEST}",
    ),
    "a formula with the class": (
        f"Iris > WithClass > Test; {TEST}",
        "WithClass",
        f"Iris > WithoutClass > Test; {TEST}",
    ),
    "only the rows that were right": (
        f"Noise > Test.evaluations_results > Correct.selected_data > Validate; {TEST}; {CV}",
        "Correct",
        f"Noise > Test.evaluations_results > Correct.annotated_data > Validate; {TEST}; {CV}",
    ),
    "prepared separately": (
        f"{SCALED}; Fresh > Scale 2.preprocessed_data > Predictions",
        "Scale 2",
        f"{SCALED}; Fresh > Predictions",
    ),
    "a bootstrap sample": (
        f"Noise > Bootstrap.data_sample > Test; {TEST}",
        "Bootstrap",
        f"Noise > Bootstrap.data_sample > Validate; {CV}",
    ),
    "a table joined to itself": (
        f"Noise > primary_data:Concatenate > Test; Noise > additional_data:Concatenate; {TEST}",
        "Concatenate",
        f"Noise > primary_data:Concatenate > Test; Fresh > additional_data:Concatenate; {TEST}",
    ),
    "copies in the file": (f"Doubled > Test; {TEST}", "Test", f"Doubled > Validate; {CV}"),
    "near-copies": (f"Replicates > Test; {TEST}", "Test", f"Replicates > Validate; {CV}"),
    "synthetic rows": (f"Smote > Validate; {CV}", "Validate", f"Rare > Validate; {CV}"),
    "patients in folds": (f"Patients > Test; {TEST}", "Test", f"Patients > Validate; {CV}"),
    "patients in a sampler": (
        f"Patients > {LEFT} > {PREDICT}; {RIGHT} > Predictions",
        "Sampler",
        f"Gaps > Impute > {LEFT} > {PREDICT}; {RIGHT} > Predictions",
    ),
    "patients whose column was dropped": (
        f"Patients > DropMetas.data > Validate; {CV}",
        "DropMetas",
        f"Patients > DropLast.data > Validate; {CV}",
    ),
    "grouping turned off": (
        "Patients > Ungrouped; kNN.learner > Ungrouped",
        "Ungrouped",
        "Noise > Ungrouped; kNN.learner > Ungrouped",
    ),
    "time": (f"Walks > Test; {TEST}", "Test", f"Walks > Validate; {CV}"),
    "a copy of the class": (
        f"Treated > Test; {TEST}",
        "Treated",
        f"Treated > DropLast.data > Test; {TEST}",
    ),
}
