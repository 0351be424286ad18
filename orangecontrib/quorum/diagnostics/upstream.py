"""Steps that were fitted before the split, and so may have seen the test rows."""

from collections.abc import Iterator

from Orange.data import Table

from ..core.messages import Note
from ..data.lineage import DISCRETIZATION
from ..data.provenance import fitted_steps, selected_on

_CURE = "Connect the full data, and the selector's Preprocessor output in place of its data."


def upstream_notes(table: Table) -> Iterator[Note]:
    chosen_on = selected_on(table)
    if isinstance(chosen_on, str):
        cause = f"Before this table was saved, its columns were chosen on {chosen_on}"
        text = f"{cause}. If these are the same rows, scores will be too good. {_CURE}"
        yield Note("leak", text, leak=True)
    elif chosen_on:
        cause = f"These columns were chosen on {chosen_on:,} of these {len(table):,} rows"
        yield Note("traces", f"{cause}, so held-out scores will be too good. {_CURE}", leak=True)
    if kinds := fitted_steps(table):
        yield Note(
            "traces",
            f"The data has been through {' and '.join(kinds)}. If that was fitted on these rows, "
            "scores may be too good. Connect the raw data, and the recipe to Preprocessor.",
            leak=DISCRETIZATION in kinds,  # of these, only it can have used the class
        )
