"""The figures of doc/study.md: the own-study template, filled in with Golub's two cohorts."""

import argparse
import os
import warnings
from pathlib import Path

from orangecontrib.quorum.lessons import find_lesson
from orangecontrib.quorum.runner.results import score_lines
from orangecontrib.quorum.runner.workflow import Workflow

IS = 0  # the place of "is" among the conditions that Select Rows offers for a category


def fill_in(workflow: Workflow, folder: Path) -> None:
    file, rows = workflow["File"], workflow["First cohort"]
    workflow.settle()
    file.add_path(str((folder / "golub-cohorts.tab.gz").resolve()))
    file.load_data()
    workflow.scheme.signal_manager.process_node(
        workflow.scheme.widget_manager.node_for_widget(rows)
    )
    cohort = rows.data.domain["cohort"]
    rows.remove_all()
    rows.add_row(cohort, IS, [1 + cohort.values.index("first")])  # it counts values from 1
    rows.conditions_changed()
    workflow.settle()


def run(folder: Path) -> None:
    with Workflow(find_lesson("own-study")) as workflow:
        fill_in(workflow, folder)
        methods = workflow["Cross-Validate"].methods.text()
        print(*score_lines(workflow), *workflow.messages("Warning"), methods, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder with golub-cohorts.tab.gz")
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    warnings.simplefilter("ignore")
    run(parser.parse_args().folder)
