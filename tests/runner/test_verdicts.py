"""What `--audit` says of saved workflows, wired as public ones are."""

import pytest
from Orange.base import Learner
from Orange.widgets.data.owfeatureconstructor import ContinuousDescriptor
from orangewidget.settings import Context

from orangecontrib.quorum import make_noise
from tests.auditing import marked
from tests.checks.twins import recipe

from .handing_in import file_named, hand_in

TEST, PREDICT = "kNN.Learner > Test", "Tree.Model > Predictions"
SAMPLE, REST = "Sampler.Data Sample", "Sampler.Remaining Data"
HELD_OUT = f"File > {REST} > Predictions"
BEST = "Best.Preprocessed Data"
pytestmark = pytest.mark.filterwarnings("ignore")

# Each must be a leak whether or not the data came with it, and blames that widget.
BY_THE_LINKS = {
    f"File > {SAMPLE} > {PREDICT}; File > Other.Data Sample > Predictions": "Other",
    f"File > {SAMPLE} > {PREDICT}; File > Other.Remaining Data > Predictions": "Other",
    f"File > {SAMPLE} > {PREDICT}; File > Predictions": "Sampler",
    f"File > {REST} > OnTest; File > Test Data:OnTest; kNN.Learner > OnTest": "Sampler",
    f"File > {PREDICT}; File 2 > Predictions": "Tree",
    "File > Table.Selected Data > OnTest; Table > Test Data:OnTest; kNN.Learner > OnTest": "OnTest",
    f"File > Replace.Data Sample > Test; {TEST}": "Replace",
    f"File > Replace.Data Sample > {SAMPLE} > {PREDICT}; {REST} > Predictions": "Replace",
    f"File > Primary Data:Join > Test; File > Additional Data:Join; {TEST}": "Join",
    f"File > Rank.Reduced Data > Table.Selected Data > {SAMPLE} > Test; {TEST}": "Rank",
    f"File > Rank.Reduced Data > Sampler 2.Data Sample > {PREDICT}; {HELD_OUT}": "Rank",
    f"File > Rank.Reduced Data > Script > Test; {TEST}": "Rank",
    f"File > {BEST} > Corpus:Unknown.Corpus > Test; {TEST}": "Best",
    "File.Data! > Rank.Reduced Data > Validate; kNN.Learner > Validate": "Rank",
    "File > Unknown > OnTrain; kNN.Learner > OnTrain": "OnTrain",
}
SOUND = [
    f"File > {SAMPLE} > {PREDICT}; {REST} > Predictions",
    f"File > {SAMPLE} > {PREDICT}; File > Sampler 2.Remaining Data > Predictions",
    f"File > Other.Data Sample > {PREDICT}; File > {REST} > Predictions",
    f"File > Stratified.Data Sample > Rank.Reduced Data > {PREDICT}; "
    "Stratified.Remaining Data > Predictions",
    f"File > {PREDICT}; Fresh > Predictions",
    f"File > {SAMPLE} > Test; File > Test Data:Test; {TEST}",
    f"File > Table.Selected Data > Test; File > {BEST} > {TEST}",
    f"File > Test; {TEST}; File > Rank.Reduced Data > Script; Test.Predictions > Predictions",
    f"File > Test; Best.Preprocessor > Preprocessor:{TEST}; Tree.Learner > Test",
    "File > Replace.Data Sample > Validate; kNN.Learner > Validate",
]


def said(marks):
    return "\n".join(marks.lines)


@pytest.mark.parametrize("text", BY_THE_LINKS)
@pytest.mark.parametrize("has_data", [True, False])
def test_leaks_that_the_links_show(folder, text, has_data):
    marks = marked(hand_in(folder / ("." if has_data else "alone") / "w.ows", text))
    assert marks.verdict == "leak" and "Found: 1 leak" in marks.summary, said(marks)
    assert BY_THE_LINKS[text] in marks.rows[0]["Widgets"].split(", ")


@pytest.mark.parametrize("text", SOUND)
def test_sound_work_is_clear_with_its_data_and_not_checked_without(folder, text, monkeypatch):
    monkeypatch.setattr(Learner, "__call__", None)  # none of them needs a model
    marks = marked(hand_in(folder / "w.ows", text))
    assert marks.summary == "1 score: 1 clear.", said(marks)
    marks = marked(hand_in(folder / "alone" / "w.ows", text))
    assert marks.verdict == "not checked" and "'noise.tab' is missing" in said(marks)


@pytest.mark.parametrize(
    ("text", "settings", "reason"),
    [
        (f"File > Script > Test; {TEST}", {}, "'Script' is a script"),
        (f"File > Unknown > Test; {TEST}", {}, "orangecontrib.text"),
        ("File > Predictions; Load.Model > Predictions", {}, "'Load' loads what was made"),
        ("File > Predictions; Tree.Model > Predictions", {}, "not on the canvas"),
        (f"File > {REST} > Test Data:Test; {TEST}", {}, "Nothing is linked to its Data"),
        ("File > OnTest; kNN.Learner > OnTest", {}, "test data, and has none"),
        (f"File > Test; {TEST}", {"File": {"source": 1, "url": "x"}}, "from the web"),
        (f"File > Test; {TEST}", {"File": {"recent_paths": []}}, "names no file"),
        (f"File > Test; {TEST}", {"File": file_named("a.pkl.gz")}, "pickled file"),
        (f"File > Test; {TEST}", {"Test": {"resampling": Learner()}}, "setting 'resampling'"),
        (
            f"File > {BEST} > Test; {TEST}",
            {"Best": {"storedsettings": Learner}},
            "'storedsettings'",
        ),
        (f"File > {BEST} > Test; {TEST}", {"Best": b"torn"}, "settings of 'Best'"),
        (f"File > {SAMPLE} > Test; {TEST}", {"Sampler": {"__version__": 1}}, "of 'Sampler'"),
        (f"File > Sampler.Vzorec > Test; {TEST}", {}, "port that this Orange does not know"),
        (f"Datasets > Test; {TEST}", {"Datasets": {"selected_id": "x.tab"}}, "'x.tab' is missing"),
        (
            f"File > Promote > Test; {TEST}",
            {
                "Promote": {
                    "context_settings": [
                        Context(
                            attributes={"a": 2},
                            metas={},
                            values={"domain_role_hints": ({("a", 2): ("class", 0)}, -2)},
                        )
                    ]
                }
            },
            "saved in 'Promote' do not fit",
        ),
        (
            f"File > Table.Selected Data > Test; {TEST}",
            {"Table": {"stored_selection": {"rows": [*range(40)], "columns": [*range(41)]}}},
            "picked in 'Table'",
        ),
    ],
)
def test_what_was_not_seen_is_not_clear(folder, text, settings, reason):
    marks = marked(hand_in(folder / "w.ows", text, **settings))
    assert marks.verdict == "not checked" and reason in marks.rows[0]["Not checked"], said(marks)


@pytest.mark.parametrize(
    "text", ["File > Rank.Reduced Data > Predictions", "File > Rank.Reduced Data > Test", "File"]
)
def test_without_a_model_there_is_no_score(folder, text):
    assert marked(hand_in(folder / "w.ows", text)).verdict == "no score"


@pytest.mark.parametrize("scorer", ["Predictions", "Predictions {}"])
def test_one_wrong_link_before_five_models_is_one_leak(folder, scorer):
    chains = (
        f"File > Tree {n}.Model > {scorer.format(n)}"
        + (f"; File > {scorer.format(n)}" if n == 0 or "{" in scorer else "")
        for n in range(5)
    )
    marks = marked(hand_in(folder / "w.ows", "; ".join(chains)))
    assert "Found: 1 leak" in marks.summary and {row["Verdict"] for row in marks.rows} == {"leak"}


@pytest.mark.parametrize("other", ["continuize", "pca"])
@pytest.mark.parametrize("k", [5, 40])
def test_a_preprocess_that_selects_and_renames(folder, other, k):
    steps = recipe(("fss", {"score": 5, "strategy": 1, "k": k}), (other, {}))[1]
    marks = marked(hand_in(folder / "w.ows", f"File > {BEST} > Test; {TEST}", Best=steps))
    assert marks.verdict == ("leak" if k < 40 else "clear"), said(marks)


def test_an_unreadable_viewer_costs_nothing(folder):
    odd = {"selection": Learner(), "stored_selection": Learner(), "score_table": Learner()}
    text = f"File > Test; {TEST}; File > Scatter; File > Table"
    assert (
        marked(hand_in(folder / "w.ows", text, Scatter=b"torn", Table=odd, Test=odd)).verdict
        == "clear"
    )


def test_data_is_found_by_its_name(folder):
    for name, seed in (("a/train", 0), ("a/test", 1)):
        (folder / name).mkdir(parents=True)
        make_noise(60, 5, seed=seed).save(str(folder / name / "Data.tab"))
    files = {"File": file_named("old/train/data.tab"), "Fresh": file_named("old\\test\\data.tab")}
    text = f"File > {PREDICT}; Fresh > Predictions"
    assert marked(hand_in(folder / "w.ows", text, **files)).verdict == "clear"
    marks = marked(hand_in(folder / "w.ows", text, File=file_named("data.tab")))
    assert "Several folders" in said(marks)
    assert marked(hand_in(folder / "w.ows", f"Datasets > Test; {TEST}")).verdict == "clear"


def test_csv_import_finds_its_file_too(folder):
    (folder / "in").mkdir()
    (folder / "in" / "d.csv").write_text("a,b\n" + "".join(f"{n},{n * n % 7}\n" for n in range(30)))
    options = {"encoding": "utf-8", "delimiter": ",", "quotechar": '"', "doublequote": True}
    options |= {"skipinitialspace": True, "quoting": 0, "columntypes": [], "rowspec": []}
    options |= {"decimal_separator": ".", "group_separator": ""}
    saved = {"_session_items": [("D:\\work\\d.csv", options)], "__version__": 2}
    marks = marked(hand_in(folder / "w.ows", f"Import > Test; {TEST}", Import=saved))
    assert "for want of one target" in said(marks)


@pytest.mark.parametrize(
    ("expression", "verdict"),
    [
        ("log(abs(x1) + 1) * x2 ** 2 if x3 > 0 else -1", "clear"),
        ("x1.__class__", "not checked"),
        ("eval('1')", "not checked"),
        ("[x for x in (1, 2)][0]", "not checked"),
        ("x1 + 9 ** 9 ** 9", "not checked"),
        ("len('a' * 10000000000)", "not checked"),
    ],
)
def test_only_arithmetic_is_evaluated(folder, expression, verdict):
    formula = {"descriptors": [ContinuousDescriptor("made", expression, None)]}
    marks = marked(hand_in(folder / "w.ows", f"File > WithClass > Test; {TEST}", WithClass=formula))
    assert marks.verdict == verdict and (verdict == "clear" or "than arithmetic" in said(marks))
