"""What an installation must offer. tools/check_install.py runs this outside the checkout too."""

import os
import re
import subprocess
import sys
from importlib.metadata import distribution, distributions
from pathlib import Path

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(scope="module")
def registry():
    from orangecontrib.quorum.runner.application import widget_registry

    return widget_registry()


def run(*arguments, folder):
    command = [sys.executable, "-m", "orangecontrib.quorum", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_category_has_all_widgets_with_icons(registry):
    from orangecanvas.resources import icon_loader

    widgets = registry.widgets("Quorum")
    assert len(widgets) == 16
    for description in (registry.category("Quorum"), *widgets):
        assert icon_loader.from_description(description).find(description.icon)
    if any(each.name == "Orange3-Educational" for each in distributions()):
        assert registry.widgets("Educational")


def test_f1_finds_every_page_offline(registry):
    from AnyQt.QtTest import QTest
    from orangecanvas.help.manager import get_help_provider_for_distribution

    provider = get_help_provider_for_distribution(distribution("Orange3-Quorum"))
    QTest.qWait(100)
    for description in registry.widgets("Quorum"):
        page = Path(provider.search(description).toLocalFile())
        html = page.read_text("utf-8")
        assert f">{description.name}</h1>" in html
        for target in re.findall(r'(?:href|src)="([^"#]+)', html):
            assert (page.parent / target).is_file(), target


def test_the_lessons_are_among_the_example_workflows(registry):
    from orangecanvas.application.examples import workflows

    ours = [each.abspath() for each in workflows() if "quorum" in each.package.__name__]
    assert len(ours) == 19
    assert Path(ours[0]).name == "01-the-canvas.ows"


def test_the_metadata_is_what_the_add_on_dialog_expects():
    package = distribution("Orange3-Quorum")
    assert "orange3 add-on" in package.metadata["Keywords"]
    assert package.metadata["Summary"] and package.metadata["Description"]
    assert "orange3.addon" in package.entry_points.groups
    assert all("extra ==" in need for need in package.requires if need.startswith("PyQt"))


def test_every_data_set_loads():
    from orangecontrib.quorum import load_dataset

    assert [
        len(load_dataset(name))
        for name in ("khan-train", "khan-test", "gds360", "bladder", "yeast")
    ] == [63, 25, 24, 57, 186]


def test_the_main_job_runs_without_a_display(tmp_path):
    done = run(folder=tmp_path)
    assert done.returncode == 0, done.stderr
    assert re.search(r"Accuracy: \d+% \(\d+ of 20\)", done.stdout)
    pictures = {path.name for path in (tmp_path / "quorum-pictures").iterdir()}
    assert pictures == {
        "canvas.png",
        "classification-plot.png",
        "unknown-aware-matrix.png",
        "cross-validate.png",
        "second-matrix.png",
    }


def test_a_mistyped_lesson_lists_the_real_ones(tmp_path):
    done = run("kahn", folder=tmp_path)
    assert done.returncode == 2
    assert "02-khan-tumours" in done.stderr
