"""The findings about a column of groups or of time: a split ignores it, or it is in doubt."""

from collections.abc import Iterator, Sequence

from ..core.messages import listed
from ..splitting.choices import SplitChoices
from ..splitting.planned import PlannedData
from ..splitting.relations import Relation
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
        cure = f"Use Cross-Validate, with {setting} on Automatic."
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


def left_to_the_user(evaluation: Evaluation, argument: str) -> Iterator[Finding]:
    """What our own plan asks about its groups or its order, with both scores until it is told."""
    asked = evaluation.own and evaluation.own.related.asked
    if not asked or (question := asked.question) is None or question.argument != argument:
        return
    if question.reply is not None:
        said = "Yes" if question.reply else "No"
        yield Finding(Grade.NOTE, f"{question.text} You said: {said}.", question=question)
        return
    other = evaluation.other_split(question.if_no, evaluation.choices.replying(question.key, False))
    yield Finding(
        Grade.RISK,
        "The score depends on a question that only you can answer. Until you do, it is the one "
        f"for yes, which is the safe side.{other.comparison}",
        other_score=other.score,
        question=question,
    )


def ignored_doubt(evaluation: Evaluation, relation: Relation) -> Iterator[Finding]:
    """It is no leak unless the user has said yes. To choose None in our own widget is to say no."""
    if evaluation.own is None and (question := relation.question) is not None:
        yield Finding(
            Grade.RISK,
            f"{relation.reason}, and the split ignores that. {question.text}",
            "If so, this score is too good: use Cross-Validate.",
            blamed=evaluation.origins.splitters(),
        )


def _label(planned: PlannedData) -> str:
    parts = []
    if planned.groups:
        parts.append(f"grouped by {listed(planned.groups)}")
    if planned.order:
        parts.append(f"forwards along '{planned.order}'")
    return " and ".join(parts)
