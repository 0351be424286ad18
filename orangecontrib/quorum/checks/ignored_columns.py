"""The finding for a split that ignores a column of groups or of time."""

from collections.abc import Sequence

from ..core.messages import listed
from ..splitting.choices import SplitChoices
from ..splitting.planned import PlannedData
from .canvas.graph import titles
from .evaluation import Evaluation, OtherSplit
from .finding import Finding, Grade


def ignored_columns(
    evaluation: Evaluation,
    planned: PlannedData,
    choices: SplitChoices,
    names: Sequence[str],
    setting: str,
    evidence: str,
) -> Finding:
    """`planned` shows the columns: it is the table's plan under `choices`, or else a file's."""
    name, other = listed(names), OtherSplit()
    dropped = evaluation.origins.droppers(names[0])
    if dropped and evaluation.own:
        cure = f"Keep {name} as a meta in {titles(dropped)}."
    elif dropped:
        cure = f"Keep {name} as a meta in {titles(dropped)}, and use Cross-Validate."
    elif evaluation.own is None:
        cure = f"Use Cross-Validate, with {setting} on Automatic or {name}."
    elif planned is evaluation.plan_under(choices):
        other, cure = (
            evaluation.other_split(_label(planned), choices),
            f"Set {setting} to Automatic.",
        )
    else:
        cure = f"Choose {name} under {setting}."
    return Finding(
        Grade.LEAK,
        evidence + other.comparison,
        cure,
        blamed=dropped or evaluation.origins.splitters(),
        other_score=other.score,
    )


def _label(planned: PlannedData) -> str:
    parts = []
    if planned.groups:
        parts.append(f"grouped by {listed(planned.groups)}")
    if planned.order:
        parts.append(f"forwards along '{planned.order}'")
    return " and ".join(parts)
