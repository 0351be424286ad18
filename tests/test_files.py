"""Files as people save them, read by Orange's own File and CSV File Import widgets."""

import csv
import unicodedata

import numpy as np
import openpyxl
import pytest
from Orange.data import Domain

from orangecontrib.quorum import CommitteeLearner, InputError, classify, confusion_matrix
from orangecontrib.quorum.predictions.table import read_predictions
from orangecontrib.quorum.studies.committee import study_committee
from orangecontrib.quorum.studies.study import Options
from tests.reading import said
from tests.tables import blobs, calls

HEADER = ["Größe", "基因", "g3", "site", "Diagnosis"]
CLASSES = ["bénin", "Malin", "έλεγχος"]


def sheet(seed):
    X, y = blobs(45, 3, seed=seed, distance=2)
    sites = ["arm", "leg", "neck", "arm"] * 12
    rows = zip(X.round(3).tolist(), sites, y, strict=False)
    return [HEADER, *([*values, site, CLASSES[code]] for values, site, code in rows)]


def edited(rows, column, edit, only=None):
    return [rows[0]] + [
        [
            edit(cell) if place == column and only in (None, number) else cell
            for place, cell in enumerate(row)
        ]
        for number, row in enumerate(rows[1:])
    ]


@pytest.fixture(params=["csv", "tab", "xlsx", "import"])
def read(request, canvas, tmp_path):
    kind = request.param

    def through_a_file(rows, training=False):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.{kind.replace('import', 'csv')}"
        if kind == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append([None if cell == "" else cell for cell in row])
            book.save(path)
        else:
            with path.open("w", encoding="utf-8", newline="") as stream:
                csv.writer(stream, delimiter="\t" if kind == "tab" else ",").writerows(rows)
        if kind == "import":
            from Orange.widgets.data.owcsvimport import Options

            widget = canvas.add("CSV File Import")
            widget.set_selected_file(str(path), Options(dialect=csv.excel(), columntypes=[]))
            widget._invalidate()
            canvas.wait_for(lambda: canvas.out(widget, "Data") is not None)
        else:
            widget = canvas.add("File")
            widget.add_path(str(path))
            widget.source = widget.LOCAL_FILE
            widget.load_data()
        table = canvas.out(widget, "Data")
        if not training:
            return table
        # What the user does next, in Select Columns.
        (target,) = (v for v in table.domain if v.name.strip().lower() == "diagnosis")
        features = [v for v in table.domain.variables if v is not target]
        return table.transform(
            Domain(features, target, [v for v in table.domain.metas if v is not target])
        )

    return through_a_file


HARMLESS = {
    "case and spaces in names": lambda rows: [[f" {name.upper()} " for name in rows[0]], *rows[1:]],
    "class case": lambda rows: edited(rows, 4, str.upper),
    "spaces in one class": lambda rows: edited(rows, 4, lambda cell: f"{cell} ", only=7),
    "category case": lambda rows: edited(rows, 3, str.title),
    "column order": lambda rows: [row[::-1] for row in rows],
    "decomposed accents": lambda rows: [
        [unicodedata.normalize("NFD", cell) if isinstance(cell, str) else cell for cell in row]
        for row in rows
    ],
}


def test_harmless_differences_give_the_clean_result(read):
    train, test = sheet(0), sheet(1)
    model = CommitteeLearner()(read(train, training=True))
    clean = classify(model, read(test))
    for name, spoil in HARMLESS.items():
        retrained = CommitteeLearner()(read(spoil(train), training=True))
        for table in (classify(model, read(spoil(test))), classify(retrained, read(test))):
            assert confusion_matrix(table).correct == confusion_matrix(clean).correct, name
            shares = [
                read_predictions(each).votes.outputs[:, :45].max(axis=2) for each in (table, clean)
            ]
            np.testing.assert_allclose(*shares, atol=1e-6, err_msg=name)


def test_empty_rows(read):
    train, test = ([*sheet(seed), [""] * 5, [""] * 5] for seed in (0, 1))
    model = CommitteeLearner()(read(sheet(0), training=True))
    expected = calls(classify(model, read(sheet(1))))
    with_gaps = calls(classify(model, read(test)))
    assert with_gaps[:45] == expected
    assert set(with_gaps[45:]) <= {"Unknown"}

    result = study_committee(CommitteeLearner(), table := read(train, training=True), Options())
    if table.domain.metas:  # CSV File Import takes a column with an empty cell for text
        assert "'g3' looks numeric but is left out" in " ".join(
            note.text for note in result.findings
        )
    else:
        assert calls(classify(result.model, read(sheet(1)))) == expected


def test_unknown_truth_however_it_is_typed(read):
    train, test = sheet(0), sheet(1)
    without = CommitteeLearner()(read(train[:1] + train[5:], training=True))
    for row, word in enumerate(["", "unknown", "N/A", "Unknown "]):
        train, test = (
            edited(rows, 4, lambda _, word=word: word, only=row) for rows in (train, test)
        )
    table = classify(CommitteeLearner()(read(train, training=True)), read(test))
    assert calls(table) == calls(classify(without, read(test)))
    assert (confusion_matrix(table).counts[-1].sum(), confusion_matrix(table).correct.whole) == (
        4,
        41,
    )


def test_numeric_class_codes(read):
    train, test = (edited(sheet(seed), 4, lambda name: 10 + CLASSES.index(name)) for seed in (0, 1))
    with pytest.raises(InputError, match=r"'Diagnosis' is numeric.*make it categorical"):
        CommitteeLearner()(read(train, training=True))
    typed = read(edited(train, 4, lambda code: f"x{code}"), training=True)
    target = typed.domain.class_var.copy(values=("10", "11", "12"))
    model = CommitteeLearner()(
        type(typed).from_numpy(Domain(typed.domain.attributes, target), typed.X, typed.Y)
    )
    assert confusion_matrix(classify(model, read(test))).accuracy > 0.7


@pytest.mark.parametrize("few_values", [False, True], ids=["as text", "as categories"])
def test_a_stray_cell_is_named(read, few_values):
    train, test = (edited(sheet(seed), 2, round if few_values else float) for seed in (0, 1))
    model = CommitteeLearner()(read(train, training=True))
    spoiled = read(edited(test, 2, lambda _: "see note", only=6))
    for apply in (model, lambda data: classify(model, data)):
        with pytest.raises(InputError, match="'g3' should hold numbers, but row 7 has 'see note'"):
            apply(spoiled)
    marked, empty = (
        read(edited(test, 2, lambda _, word=word: word, only=6)) for word in ("N/A", "")
    )
    assert calls(classify(model, marked)) == calls(classify(model, empty))

    notes = study_committee(
        CommitteeLearner(),
        read(edited(train, 2, lambda _: "see note", only=6), training=True),
        Options(),
    ).findings
    assert any("'g3' looks numeric" in note.text and "'see note'" in note.text for note in notes)


def test_a_new_category_is_named(read, canvas):
    model = CommitteeLearner()(read(sheet(0), training=True))
    test = read(edited(sheet(1), 3, lambda _: "back", only=2))
    ours = canvas.feed(canvas.add("Classify"), {"Model": model, "Data": test})
    stock = canvas.feed(canvas.add("Predictions"), {"Predictors": model, "Data": test})
    for message in (said(ours, "Warning"), said(stock)):
        assert "'site' has values that training never saw: 'back'" in message
    assert len(canvas.out(ours, "Predictions")) == 45


def test_two_spellings_of_a_training_class_are_pointed_out(read):
    train = read(edited(sheet(0), 4, str.upper, only=1), training=True)
    assert any(
        "'MALIN', 'Malin'" in note.text
        for note in study_committee(CommitteeLearner(), train, Options()).findings
    )
