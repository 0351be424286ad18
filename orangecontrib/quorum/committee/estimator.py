"""The committee as a scikit-learn estimator."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, validation
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted

from ..core.arrays import Array, dense_if_small, empty_rows
from ..core.limits import check_class_count, check_output_size
from ..core.messages import InputError, warn_about
from ..data.names import UNKNOWN
from ..predictions.decision import DEFAULT_QUORUM, votes_required
from ..predictions.votes import Votes
from ..saved.models import Saved
from ..splitting.copies import equal_rows
from ..splitting.plan import SplitPlan
from .choice import NetworkOptions
from .fitting import MemberBatch, Safeguards, calibrated, held_out_rows, train_members
from .members import MemberData
from .network.network import Network
from .parts import MemberPlan


def validated(estimator: BaseEstimator, *data: Any, reset: bool = True) -> Any:
    """scikit-learn's check of an estimator's input, which moved and changed a name in 1.6."""
    options = {"accept_sparse": "csr", "dtype": np.float64, "reset": reset}
    if hasattr(validation, "validate_data"):
        return validation.validate_data(estimator, *data, ensure_all_finite="allow-nan", **options)
    return estimator._validate_data(*data, force_all_finite="allow-nan", **options)


class CommitteeClassifier(Saved, ClassifierMixin, BaseEstimator):
    """Neural networks that each leave out one part of the rows, and vote.

    It trains the same committee as `CommitteeLearner`, on dense or sparse arrays that may have
    missing values. `predict` always names a class, as scikit-learn requires; `call` may refuse.

    Parameters
    ----------
    n_members : int, default=10
        The number of networks.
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
    random_state : int, RandomState or None, default=0
        The seed of the parts and of the starting weights.
    tol : float, default=0.003
        Training stops when the loss keeps falling by less than this share of itself.
    max_error : float or None, default=None
        The share of samples that may be called wrongly, on average. Calls that are too unsure for
        that become Unknown.
    per_class : bool, default=True
        Whether `max_error` holds in each class that has samples enough, or just over all samples.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the outputs.
    parts_ : ndarray of shape (n_samples,)
        For each training row the member that left it out, or -1 if no member used it.
    n_iter_ : int
        The most iterations that a member took.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from orangecontrib.quorum import CommitteeClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> committee = CommitteeClassifier(novelty=0.05).fit(X[::2], y[::2])
    >>> committee.call([X[1], 100 * X[1]]).tolist()
    [0, None]
    """

    per_class = False  # for an estimator that was saved before it had this parameter

    def __init__(
        self,
        n_members: int = 10,
        hidden_units: int | None = None,
        quorum: float = DEFAULT_QUORUM,
        max_iter: int = NetworkOptions.max_iter,
        alpha: float | None = None,
        novelty: float | None = None,
        random_state: Any = 0,
        tol: float = NetworkOptions.tol,
        max_error: float | None = None,
        per_class: bool = True,
    ) -> None:
        self.n_members = n_members
        self.hidden_units = hidden_units
        self.quorum = quorum
        self.max_iter = max_iter
        self.alpha = alpha
        self.novelty = novelty
        self.random_state = random_state
        self.tol = tol
        self.max_error = max_error
        self.per_class = per_class

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _more_tags(self) -> dict[str, bool]:  # the same, for scikit-learn 1.5
        return {"allow_nan": True}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "CommitteeClassifier":
        """Train the members.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Rows without any value are left out.
        y : array-like of shape (n_samples,)
            The classes.
        sample_weight : array-like of shape (n_samples,), optional
            Whole numbers count as repeated rows. Other weights are relative.

        Returns
        -------
        CommitteeClassifier
            This estimator.
        """
        X, y = validated(self, X, y)
        check_classification_targets(y)
        votes_required(self.quorum, self.n_members)
        safeguards = Safeguards(self.novelty, self.max_error, self.per_class)
        weights = _check_sample_weight(sample_weight, X)
        if (weights < 0).any() or not weights.any():
            raise InputError("Sample weights cannot be negative, or all zero.")
        X = dense_if_small(X)
        rows = np.flatnonzero((weights > 0) & ~empty_rows(X))
        self.classes_, labels = np.unique(y[rows], return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The data has only one class; a committee needs at least two.")
        check_class_count("y", len(self.classes_))
        if len(rows) < len(y):
            X, weights = X[rows], weights[rows]
        equal = equal_rows(X, labels, weights)
        if (equal.samples > 1).any():
            pieces, equal = equal.unpacked(X.shape[1])
            X, rows, labels, weights = X[pieces], rows[pieces], labels[pieces], equal.counts * 1.0

        count = self.n_members
        plan = MemberPlan(X, {}, labels, weights, SplitPlan(equal.units), count, self._seed())
        options = NetworkOptions(self.hidden_units, self.max_iter, self.tol, self.alpha)
        members = [MemberData(plan, member, plan.encoder) for member in range(count)]
        (trained,) = train_members([MemberBatch(members, options, safeguards)])
        self.committee_ = calibrated(trained, plan.class_order, held_out_rows(trained), safeguards)
        voters = [member.voter for member in self.committee_.members]
        self.n_iter_ = max(voter.iterations for voter in voters if isinstance(voter, Network))
        self.parts_ = np.full(len(y), -1)
        self.parts_[rows] = plan.parts
        warn_about(self.committee_.warnings(self.classes_.tolist()))
        return self

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _votes(self, X: Any) -> Votes:
        check_is_fitted(self)
        matrix = dense_if_small(validated(self, X, reset=False))
        size = matrix.shape[0], len(self.classes_)
        check_output_size(size[0], len(self.committee_.members), size[1])
        return self.committee_.votes(matrix, *size, self.quorum).refusing_empty_rows(matrix)

    def member_outputs(self, X: Any) -> Array:
        """Each member's output for each class.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_members, n_samples, n_classes)
        """
        return self._votes(X).outputs

    def predict_proba(self, X: Any) -> Array:
        """The members' calibrated mean output. Its most probable class agrees with any call.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        return self._votes(X).probabilities

    def predict(self, X: Any) -> Array:
        """The most probable class, even where `call` would refuse.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        chosen = self._votes(X).forced_calls
        return np.asarray(self.classes_[chosen])

    def call(self, X: Any) -> Array:
        """The called classes, with None for Unknown.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of objects, of shape (n_samples,)
        """
        calls = self._votes(X).calls
        return np.where(calls == UNKNOWN, np.array(None), self.classes_.astype(object)[calls])
