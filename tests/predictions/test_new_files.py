"""New files get the right calls, or none and the cause."""

import pickle
import sqlite3
from contextlib import contextmanager

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, FileFormat, Table
from Orange.data.sql.backend import Backend
from Orange.data.sql.backend.base import ToSql
from Orange.data.sql.table import SqlTable
from Orange.data.util import SharedComputeValue
from Orange.preprocess.transformation import Lookup

from orangecontrib.quorum import (
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    SelectFeatures,
    classify,
    confusion_matrix,
    cross_validate,
    load_dataset,
    make_noise,
)
from orangecontrib.quorum.predictions.table import read_predictions, with_calls
from orangecontrib.quorum.studies.classification import run_classification
from orangecontrib.quorum.studies.committee import study_committee
from orangecontrib.quorum.studies.study import Options
from tests.reading import said, settings_of
from tests.tables import blobs, calls, changed, table_of, wine
from tools.simulated import numbers, patients

each_learner = pytest.mark.parametrize(
    "learner", [CommitteeLearner(), LogisticRegressionLearner()], ids=["committee", "stock"]
)
X, Y = blobs(120, 4, classes=2)


@pytest.fixture
def through_csv(tmp_path):
    def read(names, rows, target="class"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        lines = [[f"c#{n}" if n == target else n for n in names], *rows]
        path.write_text("\n".join(",".join(f'"{cell}"' for cell in line) for line in lines))
        return Table(str(path))

    return read


def rows_of(X, y):
    return [[*row, "ab"[code]] for row, code in zip(X.tolist(), y, strict=True)]


@each_learner
def test_twin_columns_match_only_in_the_same_order(learner, through_csv):
    names = ["A2M", "A2M", "g3", "g4", "class"]
    model = learner(through_csv(names, rows_of(X[:60], Y[:60])))
    same = through_csv(names, rows_of(X[60:], Y[60:]))
    assert confusion_matrix(classify(model, same)).accuracy > 0.9
    with pytest.raises(InputError, match="Several columns are named 'A2M'"):
        classify(model, through_csv([*names[3::-1], "class"], rows_of(X[60:, ::-1], Y[60:])))


@each_learner
@pytest.mark.parametrize("filling", [0, -999, 1, np.nan])
def test_columns_filled_with_a_constant_are_missing(learner, filling):
    data = make_noise(90, 200, informative=20)
    model, values = learner(data[:60]), data.X[60:].copy()
    values[:, :20] = filling
    with pytest.raises(InputError, match=r"no values .*in 'x1', .* lacks 20 columns"):
        classify(model, changed(data[60:], X=values))


def test_a_column_that_is_constant_in_one_class_is_not_missing():
    values = np.c_[X, np.abs(X[:, 0]) * Y]
    model = CommitteeLearner()(table_of(values[:60], Y[:60]))
    assert set(calls(classify(model, table_of(values[60::2], Y[60::2])))) == {"c0"}


class TestRenamedInEditDomain:
    @staticmethod
    def table(sites, classes):
        features = [DiscreteVariable("site", sites), ContinuousVariable("x")]
        domain = Domain(features, DiscreteVariable("class", classes))
        return Table.from_numpy(domain, np.c_[Y, X[:, 3] - 3 * Y], Y * 1.0)

    def renamed(self, sites, classes):
        raw = self.table(["0", "1"], ["n", "t"])
        site, x, target = raw.domain.variables
        site, target = (
            DiscreteVariable(old.name, names, compute_value=Lookup(old, np.array([0.0, 1.0])))
            for old, names in ((site, sites), (target, classes))
        )
        return raw.transform(Domain([site, x], target))

    @each_learner
    @pytest.mark.parametrize("sites", [["0", "1"], ["arm", "leg"]])
    @pytest.mark.parametrize("classes", [["n", "t"], ["normal", "tumour"]])
    def test_old_and_new_names_give_the_same_calls(self, learner, sites, classes):
        model = learner(self.renamed(["arm", "leg"], ["normal", "tumour"]))
        test = self.table(sites, classes)
        matrix = confusion_matrix(classify(model, test))
        assert (matrix.classes, matrix.accuracy) == (("normal", "tumour"), 1)
        if isinstance(learner, CommitteeLearner):
            np.testing.assert_array_equal(model(test), test.Y)

    def test_swapped_names_are_not_guessed(self):
        model = CommitteeLearner()(self.renamed(["1", "0"], ["n", "t"]))
        with pytest.raises(InputError, match="before or after the renaming"):
            classify(model, self.table(["0", "1"], ["n", "t"]))


@each_learner
def test_names_that_went_through_r(learner):
    ours, in_r = ["HLA-A", "1007_s_at", "a b", "g4"], ["HLA.A", "X1007_s_at", "a.b", "g4"]
    for trained, given in ((ours, in_r), (in_r, ours)):
        model = learner(table_of(X[:60], Y[:60], trained))
        assert confusion_matrix(classify(model, table_of(X[60:], Y[60:], given))).accuracy > 0.9


def test_a_near_miss_is_named():
    model = CommitteeLearner()(table_of(X, Y, ["CDKN2A", "g2", "g3", "g4"]))
    with pytest.raises(InputError, match="If 'CDKN2' is 'CDKN2A'"):
        classify(model, table_of(X, Y, ["CDKN2", "g2", "g3", "g4"]))


def test_genes_in_rows():
    turned = table_of(
        X[:9].T, [0] * 4, [f"S{n}" for n in range(9)], samples=["g1", "g2", "g3", "g4"]
    )
    with pytest.raises(InputError, match=r"rows of 'sample' here\. Transpose"):
        classify(CommitteeLearner()(table_of(X, Y)), turned)


@pytest.mark.parametrize("style", ["{:,.1f}", "{:.1f}%", "{:.0f} mg"])
def test_a_training_column_of_written_numbers_is_named_with_its_cell(through_csv, style):
    rows = [[style.format(5000 + 300 * row[0]), *row[1:]] for row in rows_of(X, Y)]
    data = through_csv(["dose", "g2", "g3", "g4", "class"], rows)
    (note,) = (
        n
        for n in study_committee(CommitteeLearner(), data, Options()).findings
        if n.topic == "stray_text"
    )
    assert "'dose' looks numeric" in note.text
    assert any(f"'{row[0]}'" in note.text for row in rows)


def test_null_is_a_missing_value(through_csv):
    names, model = ["g1", "g2", "g3", "g4", "class"], CommitteeLearner()(table_of(X, Y))
    first, *rest = rows_of(X, Y)
    null, empty = (through_csv(names, [[word, *first[1:]], *rest]) for word in ("null", ""))
    assert calls(classify(model, null)) == calls(classify(model, empty))


def test_a_column_of_new_categories_is_an_error():
    renaming = TestRenamedInEditDomain.table
    model = CommitteeLearner()(renaming(["arm", "leg"], ["n", "t"]))
    with pytest.raises(InputError, match="never saw: 'A', 'L'"):
        classify(model, renaming(["A", "L"], ["n", "t"]))


class Smoothing:
    """Like Orange-Spectroscopy's PCA denoising: it takes a value of its own for what is absent."""

    def __init__(self, domain, keeps_domain):
        self.columns = domain.attributes
        self.domain = domain if keeps_domain else None

    def __call__(self, data):
        return np.nan_to_num(data.transform(Domain(self.columns)).X)


class Smoothed(SharedComputeValue):
    def __init__(self, column, shared):
        super().__init__(shared)
        self.column = column

    def compute(self, data, shared_data):
        return shared_data[:, self.column]


@pytest.mark.parametrize("keeps_domain", [True, False])
def test_a_step_that_fills_in_absent_inputs(iris, keeps_domain):
    raw = table_of(X, Y)
    shared = Smoothing(raw.domain, keeps_domain)
    smooth = [v.copy(compute_value=Smoothed(at, shared)) for at, v in enumerate(raw.domain[:4])]
    model = CommitteeLearner()(raw[:60].transform(Domain(smooth, raw.domain.class_var)))
    assert confusion_matrix(classify(model, raw[60:])).accuracy > 0.9
    with pytest.raises(InputError, match="'g1'"):
        classify(model, iris)
    if keeps_domain:
        with pytest.raises(InputError, match=r"lacks 1 column .* 'g4'"):
            classify(model, table_of(X[:, :3], Y))


class TestCohorts:
    @staticmethod
    def weighed(factor, seed):
        random, y = np.random.default_rng(seed), np.arange(100) % 2
        values = np.c_[
            factor * (60 + 25 * y + 7 * random.normal(size=100)), random.random((100, 5))
        ]
        return table_of(values, y, ["weight", *"abcde"])

    @each_learner
    @pytest.mark.parametrize("factor", [2.2, 1 / 2.2, 1000])
    def test_other_units_get_no_calls_until_the_user_says_so(self, learner, factor):
        model, test = learner(self.weighed(1, 0)), self.weighed(factor, 1)
        with pytest.warns(UserWarning, match="'weight' is typically|Every call is Unknown"):
            assert set(calls(classify(model, test))) == {"Unknown"}
            assert "Unknown" not in calls(classify(model, test, accept_shift=True))[:5]

    @each_learner
    @pytest.mark.parametrize(
        "rescale",
        [lambda X: X / 2, lambda X: (X - X.mean(0)) / X.std(0), np.log10],
        ids=["halved", "standardised", "logarithms"],
    )
    def test_another_scale(self, learner, rescale, iris):
        tumours = load_dataset("gds360")
        for data in (iris, wine(), changed(tumours, X=np.abs(tumours.X) + 1)):
            test = changed(data[1::2], X=rescale(data.X[1::2]))
            assert run_classification(learner(data[::2]), test).too_shifted

    def test_a_saved_model_checks_too_and_so_do_stock_widgets(self):
        model = pickle.loads(pickle.dumps(CommitteeLearner()(self.weighed(1, 0))))
        with pytest.raises(ValueError, match=r"'weight' is typically .* use Classify"):
            model(self.weighed(2.2, 1))

    @pytest.mark.parametrize("steps", [None, SelectFeatures(32)])
    def test_khans_test_samples_pass(self, steps):
        model = CommitteeLearner(preprocessors=steps)(load_dataset("khan-train"))
        assert not run_classification(model, load_dataset("khan-test")).too_shifted

    def test_it_is_quiet_on_held_out_rows(self, iris):
        sets = [iris, wine(), Table("heart_disease"), Table("zoo"), patients()]
        sets += [load_dataset(name) for name in ("khan-train", "gds360", "yeast")]
        alarms = []
        for data in sets:
            for seed in range(8):
                rows = np.random.default_rng(seed).permutation(len(data))
                model, test = (
                    CommitteeLearner(3)(data[rows[len(rows) // 3 :]]),
                    data[rows[: len(rows) // 3]],
                )
                for part in (test, test[:1], test[test.Y[0] == test.Y]):
                    alarms.append(run_classification(model, part).shift is not None)
        assert np.mean(alarms) <= 0.05

    def test_the_widget_sends_nothing_until_the_tick(self, canvas):
        inputs = {"Model": CommitteeLearner()(self.weighed(1, 0)), "Data": self.weighed(2.2, 1)}
        widget = canvas.feed(canvas.add("Classify"), inputs)
        assert canvas.out(widget, "Predictions") is None
        assert dict(widget.scores())["   as c1"] == "100% (100 of 100); 50% in training"
        widget.accept_box.click()
        reopened = canvas.feed(canvas.add("Classify", **settings_of(widget)), inputs)
        assert len(canvas.out(widget, "Predictions")) == len(canvas.out(reopened, "Predictions"))
        canvas.send(widget, "Data", self.weighed(1000, 1))
        assert canvas.out(widget, "Predictions") is None

    def test_the_training_rows_get_a_warning(self, canvas, iris):
        widget = canvas.feed(
            canvas.add("Classify"), {"Model": CommitteeLearner()(iris), "Data": iris}
        )
        assert "These rows trained the model" in said(widget, "Warning")


@each_learner
def test_no_rows_in_no_rows_out(learner, iris):
    table = classify(learner(iris), iris[:0])
    assert (len(table), "Prediction" in table.domain) == (0, True)


class Series(Table):
    """Stands for a Corpus or a Timeseries: a subclass with something of its own."""

    unit = None


def test_a_subclass_of_table_keeps_its_type(iris):
    data = Series.from_table(iris.domain, iris)
    data.unit = "day"
    learner = PreprocessInCV(LogisticRegressionLearner(), SelectFeatures(2))
    for table in (classify(learner(iris[::2]), data[1::2]), SelectFeatures(2)(data)):
        assert type(table) is Series
    assert cross_validate(learner, data, 2).unit == "day"


class Lite(Backend):
    """Just enough of a database behind Orange's SqlTable."""

    def __init__(self, _parameters):
        self.base = sqlite3.connect(":memory:", check_same_thread=False)
        self.base.execute("create table samples (x1, x2, x3, x4, class)")
        self.base.executemany("insert into samples values (?, ?, ?, ?, ?)", rows_of(X, Y))

    def get_fields(self, _table):
        return [(name,) for name in ("x1", "x2", "x3", "x4", "class")]

    def create_variable(self, name, *_details):
        column = DiscreteVariable(name, "ab") if name == "class" else ContinuousVariable(name)
        column.to_sql = ToSql(name)
        return column

    def quote_identifier(self, name):
        return name

    def create_sql_query(self, table_name, fields, *_filters, **_options):
        return f"select {', '.join(fields)} from {table_name}"

    @contextmanager
    def execute_sql_query(self, query, params=None):
        yield self.base.execute(query)


def test_an_sql_table_is_downloaded_if_it_is_small(canvas, monkeypatch):
    table = SqlTable({}, "samples", Lite, Domain([], DiscreteVariable("class", "ab")))
    model = canvas.out(canvas.feed(canvas.add("Committee"), {"Data": table}), "Model")
    widget = canvas.feed(canvas.add("Classify"), {"Model": model, "Data": table})
    assert confusion_matrix(canvas.out(widget, "Predictions")).accuracy > 0.9
    assert len(cross_validate(LogisticRegressionLearner(), table)) == 120
    monkeypatch.setattr(table, "approx_len", lambda: 10**6)
    with pytest.raises(InputError, match="Download it"):
        classify(model, table)


def test_our_models_have_predict_proba():
    data = numbers(X, Y)
    for learner in (CommitteeLearner(), PreprocessInCV(LogisticRegressionLearner())):
        model = learner(data)
        np.testing.assert_array_equal(model.predict_proba(data.X), model(data, model.Probs))


@pytest.mark.parametrize("suffix", [".tab", ".csv", ".xlsx"])
@pytest.mark.parametrize("name", ["NA", "=1+1"])
def test_awkward_class_names_survive_saving(tmp_path, name, suffix):
    data = table_of(*blobs(distance=1), classes=[name, "b", "c"])
    table = classify(CommitteeLearner()(data[:30]), data[30:])
    table = with_calls(table, read_predictions(table).requiring(10))
    FileFormat.writers[suffix].write(str(tmp_path / f"p{suffix}"), table, True)
    loaded = Table(str(tmp_path / f"p{suffix}"))
    before, after = confusion_matrix(table), confusion_matrix(loaded)
    order = [*map(after.classes.index, before.classes), -1]
    assert len(after.classes) == 3
    np.testing.assert_array_equal(after.counts[np.ix_(order, order)], before.counts)
    votes = [read_predictions(each).votes.counts for each in (table, loaded)]
    np.testing.assert_array_equal(*votes)


def test_a_title_above_the_header(through_csv):
    rows = [["g1", "g2", "g3", "g4", "truth"], *rows_of(X, Y)]
    with pytest.raises(InputError, match="lines above its header"):
        classify(CommitteeLearner()(table_of(X, Y)), through_csv(["Study 7", *"    "], rows))
