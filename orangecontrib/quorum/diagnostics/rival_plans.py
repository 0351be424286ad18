"""Other ways to split the same data, whose scores belong beside the one that was asked for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..core.messages import InputError, Note, counted, listed
from ..scores.confusion import Ratio
from ..splitting.planned import PlannedData, plan_data

# The held-out accuracy under a plan.
Measure = Callable[[PlannedData], Ratio]

UNDECIDED_SHARE = 0.05
POINTS_THAT_MATTER = 0.05


@dataclass(frozen=True)
class Rival:
    """`label` completes "Held-out, ...". `accuracy` is None where that plan gives no score."""

    note: Note
    label: str
    accuracy: Ratio | None


def measured(measure: Measure, planned: PlannedData) -> Ratio | None:
    try:
        accuracy = measure(planned)
    except InputError:
        return None
    return accuracy if accuracy.whole else None


def comparison(label: str, rival: Ratio | None, planned: PlannedData, measure: Measure) -> str:
    own = measured(measure, planned)
    if rival is None or own is None:
        return f"There is no score {label}."
    return f"Held-out accuracy is {rival.percent} {label}, against {own.percent} as set here."


def ignored_dependence(planned: PlannedData, measure: Measure) -> Iterator[Rival]:
    """The user chose None where Automatic finds groups or a time."""
    choices = planned.choices
    if choices.groups is not False and choices.order is not False:
        return
    automatic = replace(choices, groups=choices.groups or None, order=choices.order or None)
    found = plan_data(planned.source, automatic)
    causes, labels, settings = [], [], []
    if choices.groups is False and found.groups:
        causes.append(f"rows with the same {listed(found.groups)} resemble each other")
        labels.append(f"grouped by {listed(found.groups)}")
        settings.append("Group by")
    if choices.order is False and found.order:
        causes.append(f"neighbours along '{found.order}' are near-copies")
        labels.append(f"forwards along '{found.order}'")
        settings.append("Order by")
    if causes:
        label, accuracy = " and ".join(labels), measured(measure, found)
        text = (
            f"This split leaks: {' and '.join(causes)}, and fall on both sides. "
            f"{comparison(label, accuracy, planned, measure)} "
            f"Set {' and '.join(settings)} to Automatic."
        )
        yield Rival(Note("ignored groups", text, leak=True), label, accuracy)


def undecided_copies(planned: PlannedData, measure: Measure) -> Iterator[Rival]:
    """Equal rows were kept together to be safe, and the score would be another if they were not."""
    if planned.equal is None or planned.equal.undecided.mean() < UNDECIDED_SHARE:
        return
    apart = measured(measure, plan_data(planned.source, replace(planned.choices, copies=False)))
    own, label = measured(measure, planned), "with equal rows as different samples"
    if apart and own and abs((apart.value or 0) - (own.value or 0)) >= POINTS_THAT_MATTER:
        rows = counted(int(planned.equal.undecided.sum()), "equal row")
        text = (
            f"The data cannot tell whether {rows} "
            "are copies, or different samples that look the same. To be safe they count as copies. "
            f"{comparison(label, apart, planned, measure)} If you know, say so under Equal rows."
        )
        yield Rival(Note("undecided copies", text), label, apart)
