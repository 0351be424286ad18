"""Classifiers that may answer "Unknown", and evaluation that does not fool its user."""

from importlib import import_module
from typing import Any

from .saved.models import provide_format_1_modules

provide_format_1_modules()

# Names load on first use, so that the estimator needs no Orange and the canvas starts quickly.
_MODULE_OF = {
    "CommitteeClassifier": "committee.estimator",
    "InputError": "core.messages",
    "BalanceClasses": "preprocess.balance",
    "SelectFeatures": "preprocess.selection",
    "NormalizeSamples": "preprocess.samples",
    "CommitteeLearner": "learners.committee",
    "PreprocessInCV": "learners.preprocess_in_cv",
    "ChooseInCV": "learners.choose_in_cv",
    "ThresholdInCV": "learners.threshold_in_cv",
    "classify": "studies.classification",
    "confusion_matrix": "studies.confusion",
    "check_leakage": "studies.leakage",
    "compare_learners": "studies.compare",
    "cross_validate": "studies.validate",
    "score_report": "studies.score_report",
    "load_dataset": "datasets",
    "make_noise": "datasets",
}

__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
