"""The committee as a scikit-learn estimator."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from . import novelty as novelty_check
from .arrays import Array, Matrix, dense_if_small
from .limits import check_class_count, check_output_size
from .members import check_member_count, plan_members
from .networks import Training, train_networks
from .problems import InputError, warn_about
from .votes import DEFAULT_QUORUM, UNKNOWN, Votes, votes_required

_ACCEPTED = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class CommitteeClassifier(ClassifierMixin, BaseEstimator):
    """Neural networks that each leave out one part of the rows, and vote.

    `predict` always names a class, as scikit-learn requires. `call` may refuse.

    Parameters
    ----------
    n_members : the number of networks.
    hidden_units : the size of each network's one hidden layer.
    quorum : the share of members that must agree on a call.
    max_iter : the most iterations of L-BFGS.
    alpha : the L2 penalty on the weights.
    novelty : the share of ordinary samples that may be refused as unfamiliar, or None.
    random_state : the seed of the parts and the starting weights.
    tol : training stops when the loss keeps falling by less than this share of itself.
    """

    def __init__(
        self,
        n_members: int = 10,
        hidden_units: int = Training.hidden_units,
        quorum: float = DEFAULT_QUORUM,
        max_iter: int = Training.max_iter,
        alpha: float = Training.alpha,
        novelty: float | None = None,
        random_state: Any = 0,
        tol: float = Training.tol,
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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "CommitteeClassifier":
        X, y = validate_data(self, X, y, **_ACCEPTED)
        check_classification_targets(y)
        check_member_count(self.n_members, len(y))
        votes_required(self.quorum, self.n_members)
        novelty_check.check_share(self.novelty)
        weights = _check_sample_weight(sample_weight, X, ensure_non_negative=True)
        counted = weights > 0
        if not counted.all():
            X, y, weights = X[counted], y[counted], weights[counted]
        X = dense_if_small(X)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The data has only one class; a committee needs at least two.")
        check_class_count("y", len(self.classes_))

        members = plan_members(X, labels, weights, self.n_members, self._seed())
        samples = [members.sample(member, X, labels) for member in range(self.n_members)]
        training = Training(self.hidden_units, self.max_iter, self.tol, self.alpha)
        self.networks_ = train_networks(samples, len(self.classes_), training, members.seeds)
        self.n_iter_ = max(network.iterations for network in self.networks_)
        self.parts_ = np.full(len(counted), -1)
        self.parts_[counted] = members.parts
        self.familiarity_ = []
        if self.novelty is not None:
            warn_about(novelty_check.too_few_rows(self.novelty, len(labels)))
            for member, (sample, network) in enumerate(zip(samples, self.networks_, strict=True)):
                held_out = X[members.held_out_rows(member)]
                self.familiarity_.append(
                    novelty_check.Familiarity.of(sample, held_out, network.outputs(held_out))
                )
        return self

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _checked(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return dense_if_small(validate_data(self, X, reset=False, **_ACCEPTED))

    def _outputs(self, matrix: Matrix) -> Array:
        check_output_size(matrix.shape[0], len(self.networks_), len(self.classes_))
        return np.stack([network.outputs(matrix) for network in self.networks_])

    def member_outputs(self, X: Any) -> Array:
        """(members, samples, classes)."""
        return self._outputs(self._checked(X))

    def predict_proba(self, X: Any) -> Array:
        """Vote shares, with mean outputs breaking ties."""
        return Votes.count(self.member_outputs(X)).probabilities

    def predict(self, X: Any) -> Array:
        """The class with the most votes."""
        chosen = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[chosen])

    def call(self, X: Any) -> Array:
        """The called classes as an object array, with None for Unknown."""
        matrix = self._checked(X)
        outputs, vetoes = self._outputs(matrix), None
        if self.familiarity_ and self.novelty is not None:
            familiarity = novelty_check.p_values(
                self.familiarity_, [matrix] * len(outputs), outputs
            )
            vetoes = novelty_check.unfamiliar(familiarity, self.novelty)
        calls = Votes.count(outputs, votes_required(self.quorum, len(outputs)), vetoes).calls
        return np.where(calls == UNKNOWN, np.array(None), self.classes_.astype(object)[calls])
