"""A whole pipeline in words, with its settings, for reports and methods paragraphs."""

from importlib.metadata import version
from inspect import signature
from typing import Any

from Orange.base import Learner

from ..core.words import named_with_settings, settings_text
from ..data.target import Classes, Target
from ..learners.choose_in_cv import ChooseInCV
from ..learners.committee import CommitteeLearner
from ..learners.preprocess_in_cv import PreprocessInCV, half_for, settings_of
from ..learners.threshold_in_cv import ThresholdInCV
from ..predictions.decision import votes_required
from ..preprocess.recipes import recipe_in_full
from ..scores.metrics import METRICS


def software() -> str:
    packages = "Orange3-Quorum", "Orange3", "scikit-learn", "numpy"
    return ", ".join(f"{name} {version(name)}" for name in packages)


def describe_learner(learner: Learner, kind: type[Target] | None = None) -> str:
    """For that kind of target, as some learners and steps serve both."""
    if isinstance(learner, PreprocessInCV):
        if committee := learner.committee:
            return describe_learner(committee)
        steps = recipe_in_full(learner.preprocessors, kind)
        return ", then ".join(filter(None, [steps, describe_learner(learner.learner, kind)]))
    if isinstance(learner, CommitteeLearner):
        return _committee(learner)
    if isinstance(learner, ChooseInCV):
        among = [describe_learner(each, kind) for each in learner.examples or learner.learners]
        among += filter(None, [learner.likewise])
        scores = [learner.metric(kind)] if kind else [METRICS[n] for n in learner.score_names]
        score = " or ".join(each.name for each in scores)
        return (
            f"the best of {len(learner.learners)} candidates by {score}"
            f" in {learner.folds} inner folds (seed {learner.seed}), among [{'; '.join(among)}]"
        )
    if isinstance(learner, ThresholdInCV):
        return f"{describe_learner(learner.learner, Classes)}, then {_threshold(learner)}"
    return _stock(learner, kind)


def _threshold(learner: ThresholdInCV) -> str:
    of = "the rarest class" if learner.positive is None else f"'{learner.positive}'"
    if learner.risk is not None:
        return f"a threshold of {100 * learner.risk:g}% on the risk of {of}"
    aim = "to weigh the classes alike"
    if learner.sensitivity is not None:
        aim = f"for a sensitivity of {100 * learner.sensitivity:g}%"
    elif learner.cost is not None:
        aim = f"for a missed case that is worth {learner.cost:g} false alarms"
    folds = f"{learner.folds or ''} inner folds (seed {learner.seed})".strip()
    return f"a threshold on the risk of {of}, set {aim} in {folds}"


def refusal_rules(learner: CommitteeLearner) -> list[str]:
    """When it answers Unknown."""
    rules = [f"fewer than {votes_required(learner.quorum, learner.n_members)} members agree"]
    if target := learner.safeguards.error_target:
        rules.append(f"a call is too unsure for an error target of {target}")
    if learner.novelty is not None:
        rules.append(f"a sample is unfamiliar, at an accepted loss of {100 * learner.novelty:g}%")
    return rules


def _committee(learner: CommitteeLearner) -> str:
    settings = ["unseeded" if learner.random_state is None else f"seed {learner.random_state}"]
    if learner.base_learner is None:
        members = "neural networks"
        sizes = {"hidden units": learner.hidden_units, "weight penalty": learner.alpha}
        settings[:0] = [
            *(f"{name} {'automatic' if size is None else size}" for name, size in sizes.items()),
            f"at most {learner.max_iter} iterations, tolerance {learner.tol:g}",
        ]
    else:
        members = f"members, each {describe_learner(learner.base_learner, Classes)}"
    text = f"a committee of {learner.n_members} {members} ({', '.join(settings)})"
    if steps := recipe_in_full(learner.preprocessors, Classes):
        where = "fitted in each member"
        if learner.shared_panel:
            where += ", on one panel of columns for all members"
        text = f"{steps} ({where}), then {text}"
    return f"{text} that answers Unknown if {' or '.join(refusal_rules(learner))}"


def _stock(learner: Learner, kind: type[Target] | None) -> str:
    """Its kind, and the settings that are not that kind's defaults."""
    own = half_for(learner, kind or Classes)
    defaults = {name: each.default for name, each in signature(type(own)).parameters.items()}
    settings = {name: getattr(own, name, default) for name, default in defaults.items()}
    settings |= settings_of(own)
    changed = {
        name: _setting(value, kind)
        for name, value in settings.items()
        if name in defaults and repr(value) != repr(defaults[name])
    }
    steps = recipe_in_full(vars(own).get("preprocessors"), kind)
    text = named_with_settings(
        learner.name, type(own), settings_text(changed) or "default settings"
    )
    return ", then ".join(filter(None, [steps, text]))


def _setting(value: Any, kind: type[Target] | None) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(_setting(each, kind) for each in value)}]"
    return describe_learner(value, kind) if isinstance(value, Learner) else str(value)
