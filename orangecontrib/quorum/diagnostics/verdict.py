"""What the figures of a leakage check say, in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import stats

from ..core.messages import Note, counted
from ..studies.leakage import Leakage

SIGNIFICANCE = 0.05
# A leak is a claim against someone's work, so it needs firmer ground, and a size that matters.
LEAK_SIGNIFICANCE = 0.005
SMALLEST_LEAK = 0.02
CHECKED = (
    "Checked: copied rows, repeated patients, time, batches, columns that give the class away, "
    "traces of preprocessing and, on a canvas, the widgets before this one. Not checked: choices "
    "made by eye or outside Orange."
)
NO_VERDICT = [
    "There is no verdict, because the data already leaks before this widget. Mend what the warning "
    "names; until then, no score here says how a model will do on new samples.",
    CHECKED,
]


def verdict_of(result: Leakage, notes: Sequence[Note]) -> list[str]:
    if any(note.leak for note in notes):
        return NO_VERDICT
    return [*_on_the_leak(result), _on_chance(result, notes), CHECKED]


def _on_the_leak(result: Leakage) -> Iterator[str]:
    if not result.has_recipe:
        return
    before, inside, text = result.before.scores, result.inside.scores, result.metric.text
    yield (
        f"With the recipe fitted before the split, {result.metric.name} is {text(before[0])}; "
        f"inside the folds, {text(inside[0])}. On shuffled labels, with nothing to learn, the two "
        f"average {text(before[1:].mean())} and {text(inside[1:].mean())}. {_size_of_leak(result)}"
    )


def _size_of_leak(result: Leakage) -> str:
    gains = result.before.scores - result.inside.scores
    true, shuffled = gains[0], gains[1:]
    if len(shuffled) < 2:
        return "More shuffles are needed to tell a leak from luck."
    luck = shuffled.std(ddof=1) * stats.t.isf(LEAK_SIGNIFICANCE, len(shuffled) - 1)

    def size(gain: float) -> str:
        return counted(round(100 * gain), "point") if result.metric.is_share else f"{gain:.2f}"

    if shuffled.mean() >= max(SMALLEST_LEAK, luck / np.sqrt(len(shuffled))):
        before, inside = (
            runs.scores[1:].mean().round(2) for runs in (result.before, result.inside)
        )
        return f"The leak adds {size(before - inside)} on shuffled labels."
    if true >= max(SMALLEST_LEAK, max(shuffled.mean(), 0) + luck * np.sqrt(1 + 1 / len(shuffled))):
        return f"The leak adds {size(true)} on the true labels, though nothing on shuffled ones."
    return "No leak was found: the two ways differ by no more than luck explains."


def _on_chance(result: Leakage, notes: Sequence[Note]) -> str:
    count, p, metric = len(result.safe_shuffled), result.p_value, result.metric
    limit = ""
    if result.smallest_p_value > SIGNIFICANCE:
        judgement = "cannot be judged"
        units = counted(result.units, "group" if result.units < result.rows else "sample")
        limit = f", and {units} allow no smaller p than {result.smallest_p_value:.2g}"
    elif np.isclose(p, 1 / (count + 1)):
        judgement = "beats chance" if p <= SIGNIFICANCE else "needs more shuffles to be judged"
        limit = f", the smallest that {counted(count, 'permutation')} can give"
    else:
        judgement = "beats chance" if p <= SIGNIFICANCE else "cannot be told from chance"
    caveat = ""
    if judgement == "beats chance" and any(note.topic in ("batch", "giveaway") for note in notes):
        caveat = " But the column in the warning may be all that the model has learned."
    return (
        f"Inside the folds, {metric.name} is {metric.text(result.inside.scores[0])}, which "
        f"{judgement}: p = {p:.2g}{limit}. Always guessing the commonest class scores "
        f"{metric.text(result.baseline)}.{caveat}"
    )
