"""The committee as an Orange learner."""

from collections.abc import Iterator, Sequence
from inspect import signature
from typing import Any

from Orange.base import Learner
from Orange.data import Domain, Table

from ..core.limits import MAX_HIDDEN_UNITS, MAX_MEMBERS, MIN_MEMBERS, check_output_size
from ..core.networks import Network, Training, train_networks
from ..core.novelty import Familiarity, check_share
from ..core.problems import blaming
from ..core.progress import Progress, share, silent
from ..core.votes import DEFAULT_QUORUM, votes_required
from .checks import class_problem
from .committee_model import CommitteeModel, Member
from .fitted import Fitted
from .preparation import MemberData, Preparation
from .recipes import Recipe, steps_of

# A recipe gives each member a table of its own; no more cells than this are held at a time.
WAVE_CELLS = 1 << 24


class CommitteeLearner(Learner):
    """A committee on Tables. The parameters are those of `CommitteeClassifier`, and two more.

    `base_learner` replaces the networks with any Orange learner.
    `preprocessors` are fitted inside each member, on its own rows.
    """

    __returns__ = CommitteeModel
    name = "Committee"
    supports_weights = True

    def __init__(
        self,
        n_members: int = 10,
        hidden_units: int = Training.hidden_units,
        quorum: float = DEFAULT_QUORUM,
        max_iter: int = Training.max_iter,
        alpha: float = Training.alpha,
        novelty: float | None = None,
        random_state: int | None = 0,
        base_learner: Learner | None = None,
        preprocessors: Recipe = None,
        tol: float = Training.tol,
    ) -> None:
        super().__init__(steps_of(preprocessors))
        self.n_members = n_members
        self.hidden_units = hidden_units
        self.quorum = quorum
        self.max_iter = max_iter
        self.alpha = alpha
        self.novelty = novelty
        self.random_state = random_state
        self.base_learner = base_learner
        self.tol = tol

    @property
    def params(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in signature(CommitteeLearner).parameters}

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        parameters = [
            self.FittedParameter("hidden_units", "Hidden units", int, 1, MAX_HIDDEN_UNITS),
            self.FittedParameter("max_iter", "Iterations", int, 1, None),
            self.FittedParameter("n_members", "Members", int, MIN_MEMBERS, MAX_MEMBERS),
        ]
        return parameters if self.base_learner is None else parameters[-1:]

    @property
    def training(self) -> Training:
        return Training(self.hidden_units, self.max_iter, self.tol, self.alpha)

    def changed(self, **params: Any) -> "CommitteeLearner":
        learner = CommitteeLearner(**{**self.params, **params})
        learner.name = self.name
        return learner

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return class_problem(domain)

    def prepare(self, data: Table) -> Preparation:
        return Preparation(data, steps_of(self.preprocessors), self.n_members, self.random_state)

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> CommitteeModel:
        votes_required(self.quorum, self.n_members)
        check_share(self.novelty)
        preparation = self.prepare(data)
        training = preparation.training
        check_output_size(1, self.n_members, len(training.classes.names))
        members = list(self._train(preparation, progress_callback or silent))
        model = CommitteeModel(
            data, training, members, preparation.members.parts, self.quorum, self.novelty
        )
        model.name = self.name
        return model

    def _train(self, preparation: Preparation, progress: Progress) -> Iterator[Member]:
        size = self.n_members
        if self.base_learner is not None:
            size = 1
        elif preparation.steps:
            size = max(2, WAVE_CELLS // preparation.training.table.X.size)
        starts = range(0, self.n_members, size)
        for wave, start in enumerate(starts):
            advance = share(progress, wave, len(starts))
            shares = [
                MemberData(preparation, m) for m in range(self.n_members)[start : start + size]
            ]
            for own, voter in zip(shares, self._voters(shares, advance), strict=True):
                advance(1)
                yield Member(own.view, voter, self._familiarity(own, voter))

    def _voters(self, shares: list[MemberData], progress: Progress) -> Sequence[Network | Fitted]:
        if self.base_learner is not None:
            return [self._fit_base(own) for own in shares]
        samples = []
        for own in shares:
            progress(0)
            samples.append(own.sample)
        preparation = shares[0].preparation
        self.training.check(self.n_members, samples[0].width)
        seeds = [preparation.members.seeds[own.member] for own in shares]
        classes = len(preparation.training.class_order)
        return train_networks(samples, classes, self.training, seeds, progress)

    def _fit_base(self, own: MemberData) -> Fitted:
        table = own.table
        with blaming(f"Member {own.member + 1}"):
            return Fitted.of(self.base_learner, table)

    def _familiarity(self, own: MemberData, voter: Network | Fitted) -> Familiarity | None:
        if self.novelty is None:
            return None
        held_out = own.view.matrix(own.held_out)
        outputs = voter.outputs(held_out if isinstance(voter, Network) else own.held_out)
        return Familiarity.of(own.sample, held_out, outputs)
