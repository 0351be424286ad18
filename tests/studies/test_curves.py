import numpy as np
import pytest
from Orange.classification import TreeLearner

from orangecontrib.quorum import CommitteeLearner, InputError, SelectFeatures, make_noise
from orangecontrib.quorum.studies.curves import overfitting_curves
from orangecontrib.quorum.studies.study import Options


def curves_of(learner, data, axis, score="error_rate", **extras):
    return overfitting_curves(learner, data, Options(), axis=axis, score=score, **extras)


def gaps(curves):
    return (curves.held_out - curves.training).mean(axis=1)


@pytest.mark.parametrize("seed", range(5))
def test_without_a_penalty_the_losses_part(seed):
    learner = CommitteeLearner(hidden_units=50, alpha=0)
    curves = curves_of(learner, make_noise(30, 10, seed=seed), "iterations", "log_loss")
    training, held_out = curves.training.mean(axis=1), curves.held_out.mean(axis=1)
    assert curves.training.shape[1] == 10
    assert training[-1] < 0.05 < 0.5 < training[0]
    assert held_out[-1] > 2 * held_out[0]
    assert curves.baseline == pytest.approx(np.log(2))


def test_a_penalty_closes_the_gap():
    gap = gaps(curves_of(CommitteeLearner(3), make_noise(100, 20, informative=2), "alpha"))
    assert gap[-1] < 0.05 < 0.2 < gap[0]


def test_more_hidden_units_fit_the_training_rows_better():
    curves = curves_of(CommitteeLearner(3, alpha=0.1), make_noise(150, 8), "hidden_units")
    assert curves.training[0].mean() > curves.training[-1].mean() + 0.2


@pytest.mark.parametrize(
    "learner", [TreeLearner(max_depth=2), CommitteeLearner(3, preprocessors=SelectFeatures(3))]
)
def test_selection_is_inside_the_folds(learner):
    runs = [curves_of(learner, make_noise(40, 200, seed=seed), "features") for seed in range(3)]
    assert runs[0].values[[0, -1]].tolist() == [1, 200]
    assert np.mean([run.held_out for run in runs]) == pytest.approx(0.5, abs=0.1)
    assert runs[0].training[-1].mean() < runs[0].training[0].mean()


def test_more_rows_help_and_results_arrive_point_by_point():
    shown = []
    data = make_noise(400, 30, informative=4)
    curves = curves_of(
        CommitteeLearner(3), data, "rows", show=lambda part: shown.append(len(part.values))
    )
    assert curves.held_out[-1].mean() < curves.held_out[0].mean()
    assert shown == list(range(1, len(curves.values) + 1))
    assert len(curves.table()) == 5 * len(curves.values)
    assert curves.judgement()[0].startswith("Would more samples help?")


def test_network_axes_need_networks(iris):
    with pytest.raises(InputError, match="has no setting"):
        curves_of(TreeLearner(), iris, "hidden_units")
