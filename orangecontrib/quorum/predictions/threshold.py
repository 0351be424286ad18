"""A decision by risk: one class is called from a threshold on its probability upwards."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..saved.models import Saved
from .decision import Refusal
from .votes import Votes


@dataclass(frozen=True)
class Threshold(Saved):
    """A member votes for the class `positive` if it gives that at least this `risk`, and otherwise
    for the likeliest of the rest. `warnings` say where the rows were too few to set it well."""

    positive: int
    risk: float
    warnings: tuple[str, ...] = ()

    def applied(self, votes: Votes) -> Votes:
        probabilities = np.array(votes.members_probabilities)
        reached = probabilities[:, :, self.positive] >= self.risk
        probabilities[:, :, self.positive] = np.where(reached, 2, -1)
        moved = votes.recast(probabilities.argmax(axis=2))
        if votes.rule.threshold is None:
            return moved
        # An error target over all samples was set for the calls as they were.
        changed = (moved.forced_calls != votes.forced_calls) & (votes.vetoes == Refusal.NONE)
        return moved.refusing(changed, Refusal.LOW_CONFIDENCE)


def deciding_risks(votes: Votes, positive: int) -> Array:
    """For each row, the highest threshold at which `positive` still gets the votes required."""
    needed = max(votes.rule.required, votes.members // 2 + 1)
    return np.asarray(np.sort(votes.members_probabilities[:, :, positive], axis=0)[-needed])
