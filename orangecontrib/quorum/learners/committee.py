"""The committee as an Orange learner."""

from copy import copy
from inspect import signature
from typing import Any, Self

from Orange.base import Learner
from Orange.data import Domain, Table

from ..committee.calibration import HeldOutRows
from ..committee.choice import Wishes
from ..committee.committee import Member
from ..committee.fitting import Observer, Rules, calibrated, train_members
from ..core.limits import MAX_HIDDEN_UNITS, MAX_MEMBERS, MIN_MEMBERS, check_output_size
from ..core.messages import InputError
from ..core.progress import Progress, silent, step_progress
from ..data.requirements import class_problem
from ..predictions.votes import DEFAULT_QUORUM, votes_required
from ..preprocess.panel import with_shared_panel
from ..preprocess.recipes import Recipe, Steps, steps_of
from ..splitting.plan import CannotFollowTime
from ..splitting.planned import ColumnChoice, PlannedData, SplitChoices, plan_data
from .committee_model import CommitteeModel
from .member_data import CommitteeData

# A recipe gives each member a table of its own; no more cells than this are held at a time.
MOST_RECIPE_CELLS = 1 << 24


class CommitteeLearner(Learner):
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
    groups : str, False or None, default=None
        The column whose equal values stay in one part, such as a patient's. None finds it, and
        False uses none. Inside `cross_validate`, the plan of the folds holds as well.
    max_error : float or None, default=None
        The share of samples that may be called wrongly, on average. Calls that are too unsure for
        that become Unknown.
    shared_panel : bool, default=False
        Whether all members read the columns that `preprocessors` select on all the rows. The
        held-out figures and thresholds then come from a second set that selects for itself.
    order : str, False or None, default=None
        The same for a time column, along which the parts are unbroken stretches.
    copies : bool or None, default=None
        Whether equal rows are copies of one sample. None lets the data decide.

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
        max_iter: int = Wishes.max_iter,
        alpha: float | None = None,
        novelty: float | None = None,
        random_state: int | None = 0,
        base_learner: Learner | None = None,
        preprocessors: Recipe = None,
        tol: float = Wishes.tol,
        groups: ColumnChoice = None,
        max_error: float | None = None,
        shared_panel: bool = False,
        *,
        order: ColumnChoice = None,
        copies: bool | None = None,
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
    def split_choices(self) -> SplitChoices:
        return SplitChoices(self.groups, self.order, self.copies)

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
        return class_problem(domain)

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
        return self.train(plan_data(data, self.split_choices), progress_callback or silent)

    def train(self, planned: PlannedData, progress: Progress = silent) -> CommitteeModel:
        """The same, on data whose plan is already made."""
        votes_required(self.quorum, self.n_members)
        rules = Rules(self.novelty, self.max_error)
        steps = steps_of(self.preprocessors)
        panel = with_shared_panel(planned, steps) if self.shared_panel and steps else None
        along_time = planned.plan.times is not None
        # Members that have seen rows on both sides of their part, or whose columns were chosen with
        # it, would flatter themselves there. A second set is then trained just to be measured.
        sets = 1 + (along_time or panel is not None)
        data = self._data(*(panel or (planned, steps)), forwards=False)
        observer = self.observer if sets == 1 else None
        members, held_out = self._members(data, step_progress(progress, 0, sets), observer)
        if sets > 1:
            try:
                measured = self._data(planned, steps, forwards=along_time, like=data)
                _, held_out = self._members(measured, step_progress(progress, 1, 2), self.observer)
            except CannotFollowTime:
                held_out = held_out[held_out.rows < 0]
        class_order = planned.training.class_order[data.plan.class_order]
        committee = calibrated(members, class_order, held_out, rules)
        model = CommitteeModel(data, committee, held_out, self.quorum)
        model.name = self.name
        return model

    def _data(
        self, planned: PlannedData, steps: Steps, forwards: bool, like: CommitteeData | None = None
    ) -> CommitteeData:
        options = self.base_learner, self.n_members, self.random_state, forwards
        data = CommitteeData(planned, steps, *options, like.plan.class_order if like else None)
        check_output_size(1, self.n_members, len(planned.training.classes.names))
        return data

    def _members(
        self, data: CommitteeData, progress: Progress, observer: Observer | None
    ) -> tuple[list[Member], HeldOutRows]:
        at_a_time = self.n_members
        if self.base_learner is not None:
            at_a_time = 1
        elif data.steps:
            at_a_time = max(2, MOST_RECIPE_CELLS // data.planned.table.X.size)
        wishes = Wishes(self.hidden_units, self.max_iter, self.tol, self.alpha)
        options = Rules(self.novelty, self.max_error), at_a_time, progress, observer
        return train_members(data.of_member, self.n_members, wishes, *options)
