"""Traces in a table of steps that were fitted before the split."""

from collections.abc import Iterator
from functools import partial

from ...data.lineage import DISCRETIZATION, fitted_step
from ...data.provenance import fitted_steps, selected_on
from ..canvas.graph import Link, Node
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade


def run(evaluation: Evaluation) -> Iterator[Finding]:
    """A trace only hints at a step. Where the canvas shows that step, its own check speaks."""
    table = evaluation.own.source if evaluation.own else evaluation.case_with_data().table
    assert table is not None
    origins, chosen_on = evaluation.origins, selected_on(table)
    grade = Grade.RISK if evaluation.is_picture else Grade.LEAK
    choosers = origins.where_first(lambda link: selected_on(link.table) is not None)
    if isinstance(chosen_on, str):
        yield Finding(
            grade,
            f"Before this table was saved, its columns were chosen on {chosen_on}. If these are "
            "the same rows, scores will be too good.",
            "Load the table with all its columns, and select inside the folds.",
            blamed=choosers,
        )
    elif chosen_on and not _are_on_the_canvas(choosers):
        yield Finding(
            grade,
            f"These columns were chosen on {chosen_on:,} of these {len(table):,} rows, so "
            "held-out scores will be too good.",
            "Connect the full data, and the selector's Preprocessor output in place of its data.",
            blamed=choosers,
        )
    if not evaluation.in_folds:  # test rows rightly go through what was fitted on training rows
        return
    kinds = evaluation.memo.once(("fitted", id(table)), partial(fitted_steps, table))
    if kinds and not _are_on_the_canvas(makers := origins.where_first(_has_been_fitted)):
        yield Finding(
            # Of these, only discretization can have used the class.
            Grade.LEAK if DISCRETIZATION in kinds else Grade.RISK,
            f"The data has been through {' and '.join(kinds)}. If that was fitted on these rows, "
            "scores may be too good.",
            "Connect the raw data, and the recipe to Preprocessor.",
            blamed=makers,
        )


def _has_been_fitted(link: Link) -> bool:
    return link.table is not None and any(map(fitted_step, link.table.domain.attributes))


def _are_on_the_canvas(makers: list[Node]) -> bool:
    """Whether known widgets made the trace there. A loaded table or a script hides its making."""
    return bool(makers) and all(node.kind is not None and node.data_inputs for node in makers)


CHECK = Check(
    run=run,
    looks_for="traces of preprocessing",
    name="Traces of earlier preprocessing",
    grades="Leak for selection or discretization; a risk for other steps",
    cause="A table remembers Select Features, also when it is saved with its metadata, and "
    "steps that computed its columns. So these are seen in a script too, and behind a "
    "widget that the audit does not know.",
    bad="Select Features' Reduced Data, saved and loaded again → Cross-Validate",
    good="The full table → Cross-Validate, with Select Features as its Preprocessor",
    for_pictures=True,
)
