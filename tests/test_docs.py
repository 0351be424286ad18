import doctest
import inspect
import re
from pathlib import Path

import pytest

from orangecontrib import quorum
from orangecontrib.quorum.core import limits
from orangecontrib.quorum.lessons import all_lessons

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "doc").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def test_the_scripting_examples_run():
    text = (ROOT / "doc" / "scripting.md").read_text("utf-8")
    examples, names = re.findall(r"```python\n(.*?)```", text, re.DOTALL), {}
    assert len(examples) >= 5
    for example in examples:
        exec(example, names)


@each_page
def test_links_and_pictures_exist(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@each_page
def test_links_to_sections_exist(page):
    def sections(path):
        titles = re.findall(r"^#+ (.+)", path.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    links = re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text("utf-8"))
    assert [
        f"{target}#{section}"
        for target, section in links
        if section not in sections(page.parent / (target or page.name))
    ] == []


def test_every_picture_is_used_and_every_lesson_is_in_the_guide():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    for picture in (ROOT / "doc" / "images").iterdir():
        assert picture.name in text
    guide = (ROOT / "doc" / "teaching.md").read_text("utf-8")
    for lesson in all_lessons():
        assert lesson.stem in guide


def test_the_stated_limits_are_the_real_ones():
    text = (ROOT / "doc" / "limits.md").read_text("utf-8")
    rows = dict(re.findall(r"^\| ([^|]+) \| ([\d,]*\d)", text, re.MULTILINE))
    stated = {
        "MAX_CLASSES": "Classes",
        "MAX_CATEGORIES": "Categories in a feature of a committee or a selector",
        "MAX_INDICATOR_CELLS": "Yes-or-no cells that categories turn into: rows × categories",
        "MAX_MEMBERS": "Members",
        "MAX_HIDDEN_UNITS": "Hidden units",
        "MAX_WEIGHTS": "Weights: members × columns × hidden units",
        "MAX_OUTPUTS": "Outputs in a Predictions table: rows × members × classes",
        "MAX_OUTPUT_COLUMNS": "Output columns: members × classes",
        "MAX_FOLDS": "Folds",
        "MAX_REPEATS": "Repeats",
        "MAX_CANDIDATES": "Learners compared, or candidates to choose among",
        "MAX_DENSE_CELLS": "Cells of a sparse table that ranks or z-scores would fill in",
        "MAX_SUBGROUPS": "Subgroups in a Score Report",
        "MAX_PERMUTATIONS": "Permutations",
        "MAX_NOISE_CELLS": "Cells of generated noise",
        "MAX_NOISE_ROWS": "Rows of generated noise",
        "MAX_OVERSAMPLED_ROWS": "Rows after oversampling",
        "MAX_OVERSAMPLING": "Growth of a larger table by oversampling",
    }
    real = {n: v for n, v in vars(limits).items() if n.startswith("MAX_") and isinstance(v, int)}
    assert {name: int(rows[row].replace(",", "")) for name, row in stated.items()} == real


@pytest.mark.parametrize("name", quorum.__all__)
def test_every_public_name_has_a_full_docstring_whose_example_runs(name):
    public = getattr(quorum, name)
    text = inspect.getdoc(public)
    if name != "InputError":
        for parameter in inspect.signature(public).parameters:
            assert re.search(rf"^\**{parameter}\b", text, re.MULTILINE), parameter
    assert inspect.isclass(public) or "Returns\n" in text
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)
