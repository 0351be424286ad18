"""The committee as a scikit-learn estimator."""

from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, validation
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted

from ...persistence import Saved
from ..arrays import Array, Matrix, dense_if_small, empty_rows
from ..copies import equal_rows
from ..limits import check_class_count, check_output_size
from ..messages import InputError, warn_about
from ..network.network import Network
from ..network.training import NetworkSettings
from ..plan import SplitPlan
from .committee import Committee, MemberData, train_members
from .members import MemberPlan
from .novelty import check_share, too_few_rows
from .votes import DEFAULT_QUORUM, UNKNOWN, Votes, votes_required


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
    hidden_units : int, default=16
        The size of each network's one hidden layer.
    quorum : float, default=2/3
        The share of members that must agree on a call.
    max_iter : int, default=300
        The most iterations of L-BFGS.
    alpha : float, default=1.0
        The L2 penalty on the weights.
    novelty : float or None, default=None
        The share of ordinary samples that may be refused as unfamiliar. None turns that off.
    random_state : int, RandomState or None, default=0
        The seed of the parts and of the starting weights.
    tol : float, default=0.003
        Training stops when the loss keeps falling by less than this share of itself.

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

    def __init__(
        self,
        n_members: int = 10,
        hidden_units: int = NetworkSettings.hidden_units,
        quorum: float = DEFAULT_QUORUM,
        max_iter: int = NetworkSettings.max_iter,
        alpha: float = NetworkSettings.alpha,
        novelty: float | None = None,
        random_state: Any = 0,
        tol: float = NetworkSettings.tol,
    ) -> None:
        self.n_members = n_members
        self.hidden_units = hidden_units
        self.quorum = quorum
        self.max_iter = max_iter
        self.alpha = alpha
        self.novelty = novelty
        self.random_state = random_state
        self.tol = tol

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
        check_share(self.novelty)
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

        count, checked = self.n_members, self.novelty is not None
        plan = MemberPlan(X, {}, labels, weights, SplitPlan(equal.units), count, self._seed())
        settings = NetworkSettings(self.hidden_units, self.max_iter, self.tol, self.alpha)
        self.members_ = train_members(partial(MemberData, plan), count, settings, checked, count)
        self.class_order_ = plan.class_order
        voters = [member.voter for member in self.members_]
        self.n_iter_ = max(voter.iterations for voter in voters if isinstance(voter, Network))
        self.parts_ = np.full(len(y), -1)
        self.parts_[rows] = plan.parts
        warn_about(too_few_rows(self.novelty, len(labels)))
        return self

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _checked(self, X: Any) -> tuple[Committee, Matrix]:
        check_is_fitted(self)
        matrix = dense_if_small(validated(self, X, reset=False))
        classes = len(self.classes_)
        check_output_size(matrix.shape[0], len(self.members_), classes)
        rules = self.quorum, self.novelty
        return Committee(self.members_, self.class_order_, classes, *rules), matrix

    def member_outputs(self, X: Any) -> Array:
        """Each member's output for each class.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_members, n_samples, n_classes)
        """
        committee, matrix = self._checked(X)
        return committee.outputs(matrix, matrix.shape[0])

    def predict_proba(self, X: Any) -> Array:
        """The shares of the votes, with the mean outputs breaking ties.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        return Votes.count(self.member_outputs(X)).probabilities

    def predict(self, X: Any) -> Array:
        """The most probable class, even where `call` would refuse.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        chosen = self.predict_proba(X).argmax(axis=1)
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
        committee, matrix = self._checked(X)
        calls = committee.votes(matrix, matrix.shape[0]).refusing_empty_rows(matrix).calls
        return np.where(calls == UNKNOWN, np.array(None), self.classes_.astype(object)[calls])
