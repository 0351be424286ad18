"""Findings about how a committee trained. Each names its evidence and what to try."""

from collections.abc import Iterator

from ..committee.network.network import Network
from ..core.messages import Note, counted
from ..studies.committee import CommitteeScores

POOR_FIT = 0.8
LARGE_GAP = 0.15


def fit_notes(scores: CommitteeScores, max_iter: int) -> Iterator[Note]:
    voters, fit, held_out = [m.voter for m in scores.model.members], scores.fit, scores.held_out
    if stopped := sum(isinstance(voter, Network) and not voter.converged for voter in voters):
        yield Note(
            "not converged",
            f"Not converged: {stopped} of {len(voters)} members were still improving after "
            f"{counted(max_iter, 'iteration')}. Allow more iterations.",
        )
    if fit.part < POOR_FIT * fit.whole:
        yield Note(
            "poor fit",
            f"Poor fit: only {fit.percent} of the training rows are right. Try more hidden units, "
            "a lower weight penalty, or columns that tell the classes apart.",
        )
    if held_out.value is not None and (fit.value or 0) - held_out.value > LARGE_GAP:
        yield Note(
            "gap",
            f"Overfitting: {fit.percent} right on training rows, but {held_out.percent} on "
            "held-out rows. Believe the held-out figure. To raise it, try more samples, fewer "
            "features or a higher weight penalty.",
        )
    if len(scores.suspects):
        samples = counted(len(scores.suspects), "training sample")
        yield Note(
            "mislabelled",
            f"Possibly mislabelled: the members put {samples} firmly in another class. Check them "
            "on the Suspect Samples output.",
        )
