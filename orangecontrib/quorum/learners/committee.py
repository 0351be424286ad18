"""The committee as an Orange learner."""

from copy import copy
from inspect import signature
from typing import Any, Self

from Orange.base import Learner
from Orange.data import Domain, Table

from ..committee.choice import NetworkOptions
from ..committee.fitting import Safeguards
from ..committee.network.training import Observer
from ..core.limits import MAX_HIDDEN_UNITS, MAX_MEMBERS, MIN_MEMBERS
from ..core.messages import InputError, warn_about
from ..core.progress import Progress, silent
from ..data.requirements import (
    USE_A_REGRESSION_LEARNER,
    check_has_class,
    needs_classes,
    target_problem,
)
from ..predictions.decision import DEFAULT_QUORUM
from ..preprocess.recipes import Recipe, balances, steps_of
from ..splitting.choices import ColumnChoice, SplitsRows, with_inner_learners
from ..splitting.planned import PlannedData, plan_for_learning
from .committee_model import CommitteeModel
from .committee_training import CommitteeTraining


class CommitteeLearner(SplitsRows, Learner):
    """Members that each leave out one part of a Table's rows, and vote.

    Parameters
    ----------
    n_members : int, default=10
        The number of members.
    hidden_units : int or None, default=None
        The size of each network's one hidden layer. None lets each member choose, on its own rows.
    quorum : float, default=2/3
        The share of members that must agree on a call.
    max_iter : int, default=300
        The most iterations of L-BFGS.
    alpha : float or None, default=None
        The L2 penalty on the weights. None lets each member choose.
    novelty : float or None, default=None
        The share of ordinary samples that may be refused as unfamiliar. None turns that off.
    random_state : int or None, default=0
        The seed of the parts and of the starting weights.
    base_learner : Orange.base.Learner, optional
        Takes the place of the networks.
    preprocessors : Preprocess or sequence of Preprocess, optional
        Fitted inside each member, on its own rows.
    tol : float, default=0.003
        Training stops when the loss keeps falling by less than this share of itself.
    groups : str, bool or None, default=None
        A column whose equal values stay in one part, such as a patient's. It adds to the groups
        that are found; False uses none. Inside `cross_validate`, the plan of the folds holds too.
    max_error : float or None, default=None
        The share of samples that may be called wrongly, on average. Calls that are too unsure for
        that become Unknown.
    shared_panel : bool, default=False
        Whether all members read the columns that `preprocessors` select on all the rows. The
        held-out figures and thresholds then come from a second set that selects for itself.
    order : str, bool or None, default=None
        The same for a time column, along which the parts are unbroken stretches.
    copies : bool or None, default=None
        Whether equal rows are copies of one sample. None lets the data decide.
    per_class : bool, default=True
        Whether `max_error` holds in each class that has samples enough, or just over all samples.

    Examples
    --------
    >>> from orangecontrib.quorum import CommitteeLearner, load_dataset
    >>> train = load_dataset("khan-train")
    >>> model = CommitteeLearner(n_members=5)(train)
    >>> bool((model(train) == train.Y).all())
    True
    """

    __returns__ = CommitteeModel
    name = "Committee"
    supports_weights = True
    # Overfitting Curves sets this on a copy of its own, to watch the members that are measured.
    observer: Observer | None = None

    def __init__(
        self,
        n_members: int = 10,
        hidden_units: int | None = None,
        quorum: float = DEFAULT_QUORUM,
        max_iter: int = NetworkOptions.max_iter,
        alpha: float | None = None,
        novelty: float | None = None,
        random_state: int | None = 0,
        base_learner: Learner | None = None,
        preprocessors: Recipe = None,
        tol: float = NetworkOptions.tol,
        groups: ColumnChoice = None,
        max_error: float | None = None,
        shared_panel: bool = False,
        *,
        order: ColumnChoice = None,
        copies: bool | None = None,
        per_class: bool = True,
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
        self.groups = groups
        self.max_error = max_error
        self.shared_panel = shared_panel
        self.order = order
        self.copies = copies
        self.per_class = per_class

    @property
    def balances(self) -> bool:
        """Whether its members learn from balanced classes, by its recipe or by their own."""
        return any(map(balances, with_inner_learners([self])))

    @property
    def safeguards(self) -> Safeguards:
        return Safeguards(self.novelty, self.max_error, self.per_class)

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

    def changed(self, **values: Any) -> Self:
        """A copy with other values. It is of the same class, so a subclass keeps its ways."""
        learner = copy(self)
        for name, value in values.items():
            if not hasattr(self, name):
                raise InputError(f"A committee has no parameter '{name}'.")
            setattr(learner, name, value)
        learner.preprocessors = steps_of(learner.preprocessors)
        return learner

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if domain.has_continuous_class:
            return needs_classes("A committee", domain.class_var.name, USE_A_REGRESSION_LEARNER)
        return target_problem(domain)

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> CommitteeModel:
        """Train the members.

        Parameters
        ----------
        data : Orange.data.Table
            Rows with a categorical target. Those without a class or any value are left out.
        progress_callback : callable, optional
            Called with the share of the work that is done.

        Returns
        -------
        Orange.base.Model
            Calling it always names a class, as Orange requires. `classify` shows its refusals.
        """
        planned = self.plan(data)
        warn_about(planned.open_questions)
        return self.train(planned, progress_callback or silent)

    def plan(self, data: Table) -> PlannedData:
        check_has_class(data, "A committee")
        return plan_for_learning(data, self.split_choices)

    def train(self, planned: PlannedData, progress: Progress = silent) -> CommitteeModel:
        """The same, on data whose plan is already made."""
        return CommitteeTraining(self, planned).run(progress)
