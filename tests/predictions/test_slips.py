"""Slips in a new file: impossible values, other units and other spellings."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner, RandomForestLearner
from Orange.data import Domain, StringVariable, Table, TimeVariable

from orangecontrib.quorum import (
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    classify,
    load_dataset,
)
from orangecontrib.quorum.data.alignment import align
from orangecontrib.quorum.reports.model_card import card_columns
from tests.tables import blobs, calls, changed, table_of

TRAIN, LATER = load_dataset("flchain-development"), load_dataset("flchain-later")
MODEL = CommitteeLearner(3)(TRAIN)


def with_cells(table, rows, name, value):
    X = np.array(table.X)
    X[rows, table.domain.index(name)] = value
    return changed(table, X=X)


@pytest.mark.parametrize("age", [650, -999, -9])
@pytest.mark.parametrize("rows", [1, 200])
def test_an_impossible_age_is_unknown_and_named_with_the_training_range(age, rows):
    words = f"row 1, 'age' is {age}; in training it ran from 50 to 101"
    for model in (MODEL, RandomForestLearner(30, random_state=0)(TRAIN)):
        with pytest.warns(UserWarning, match=words):
            table = classify(model, with_cells(LATER[:rows], 0, "age", age))
        assert calls(table)[0] == "Unknown"
        assert calls(table)[1:] == calls(classify(model, LATER[1:rows]))
        assert table[0]["Refusal reason"] == "impossible value"


def test_a_real_later_cohort_is_left_alone():
    reasons = classify(MODEL, LATER).get_column("Refusal reason")
    assert (reasons > 1).mean() < 0.002


def test_a_column_that_the_answer_does_not_depend_on_refuses_nothing():
    X, y = blobs(200, 4, classes=2, distance=8)
    X[:, 3] = np.random.default_rng(1).normal(size=200)
    model = RandomForestLearner(20, max_features=None, random_state=0)(table_of(X[:150], y[:150]))
    new = with_cells(table_of(X[150:], y[150:]), 0, "g4", 1e4)
    assert "Unknown" not in calls(classify(model, new))


def test_a_model_that_was_saved_before_makes_the_calls_that_it_made():
    old = pickle.loads(pickle.dumps(MODEL))
    old.profile = replace(old.profile, missing_share=None, fit=None)
    assert "Unknown" not in calls(classify(old, with_cells(LATER[:50], 0, "age", -999)))[:1]


@pytest.mark.parametrize("every", [1, 2, 3])
def test_petal_width_in_inches_is_named_and_misleads_no_call(iris, every):
    model, new = CommitteeLearner()(iris[::2]), iris[1::2]
    rows = np.arange(0, len(new), every)
    with pytest.warns(UserWarning) as said:
        table = classify(model, with_cells(new, rows, "petal width", new.X[rows, 3] / 2.54))
    assert "'petal width'" in " ".join(str(each.message) for each in said)
    pairs = zip(calls(table), calls(classify(model, new)), strict=True)
    assert all(ours in ("Unknown", clean) or clean == "Unknown" for ours, clean in pairs)


@pytest.mark.filterwarnings("error::UserWarning")
def test_new_rows_of_one_class_are_no_misfit(iris):
    model = CommitteeLearner()(iris[::2])
    for code in range(3):
        assert calls(classify(model, iris[1::2][iris.Y[1::2] == code])).count("Unknown") < 4


def test_two_rows_may_both_lack_what_training_often_lacked():
    model = PreprocessInCV(LogisticRegressionLearner())(
        with_cells(TRAIN, slice(None, None, 5), "age", np.nan)
    )
    lacking = with_cells(LATER, slice(None), "age", np.nan)
    alone = [calls(classify(model, lacking[[row]]))[0] for row in range(2)]
    assert calls(classify(model, lacking[:2])) == alone
    with pytest.raises(InputError, match="lacks 1 column"):
        classify(model, lacking[:30])


def test_the_card_gives_the_true_medians():
    assert card_columns(MODEL)[1] == ["age", "50", f"{np.median(TRAIN.X[:, 0]):g}", "101"]


def read_as(variable, cells):
    text = Table.from_list(Domain([], None, [StringVariable(variable.name)]), [[c] for c in cells])
    return align(text, Domain([variable])).table.X[:, 0]


@pytest.mark.parametrize(
    "cells",
    [
        ["1234,5", "0,25", "-3", ""],
        ["1.234,5", "0,25", "-3", "NA"],
        ["1,234.5", "0.25", "-3", ""],
        ["1 234,5", "0,250", "\N{MINUS SIGN}3", ""],
        ["1'234.5", ".25", "-3", ""],
    ],
)
def test_numbers_as_other_countries_write_them(cells):
    found = read_as(TRAIN.domain["kappa"], cells)
    assert np.array_equal(found, [1234.5, 0.25, -3, np.nan], equal_nan=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["25.12.2023", "01.02.2024"],
        ["12/25/2023", "2/1/2024"],
        ["25-Dec-23", "1-Feb-24"],
        ["December 25, 2023", "February 1, 2024"],
        ["2023/12/25 00:00", "2024/02/01 00:00"],
    ],
)
def test_dates_as_other_countries_write_them(cells):
    day = TimeVariable("day")
    assert read_as(day, cells).tolist() == [day.parse("2023-12-25"), day.parse("2024-02-01")]


@pytest.mark.parametrize(
    ("is_date", "cells", "words"),
    [
        (False, ["1,234", "7"], "'1,234', and none of them shows whether that is a decimal mark"),
        (True, ["01/02/2024", "03/04/2024"], "whether the day or the month comes first"),
        (False, ["1,5", "high", "2,5"], "row 2 has 'high'"),
        (False, ["mg/dL", "1.5"], "a row of units"),
    ],
)
def test_a_spelling_that_is_in_doubt_is_named(is_date, cells, words):
    with pytest.raises(InputError, match=words):
        read_as(TimeVariable("day") if is_date else TRAIN.domain["kappa"], cells)


def test_a_row_of_dashes_under_the_header_is_told(tmp_path):
    lines = ["age,sex,kappa,lambda,creatinine,mgus", "-,,-,-,-,", "70,F,1.2,1.4,1.0,no"]
    (path := tmp_path / "units.csv").write_text("\n".join(lines))
    with pytest.warns(UserWarning, match="a row of units under the header"):
        assert calls(classify(MODEL, Table(str(path)))) == ["Unknown", "no"]
