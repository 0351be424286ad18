"""Models that were saved in format 1."""

from collections.abc import Callable
from typing import Any

# Makes a part of a model from its kind and its attributes.
Build = Callable[..., Any]


def _profile_from_ranges(ranges: Any, build: Build) -> Any:
    """Format 1 kept just the columns' ranges, so only a shift beyond them can be seen."""
    if ranges is None:
        return None
    import numpy as np

    low, high = ranges
    return build(
        "profile",
        columns=np.arange(len(low)),
        low=low,
        high=high,
        median=(low + high) / 2,
        centres=np.array(ranges),
        spread=(high - low) / 4,
        is_measurement=low < high,
        mode_share=np.ones(len(low)),
        rows_per_class=10.0,
    )


def upgrade(kind: str, state: dict[str, Any], build: Build) -> None:
    """Turn the attributes of one part of a model into today's."""
    if kind == "member":
        state["columns"] = state.pop("view")
    elif kind.endswith(" model"):
        state["profile"] = _profile_from_ranges(state.pop("ranges"), build)
        if kind == "committee model":
            names = "members", "class_order", "novelty"
            state["committee"] = build("committee", **{name: state.pop(name) for name in names})
    elif kind == "fitted learner":
        fill = state.pop("fill", None)
        state["operations"] = None if fill is None else (("fill", fill),)
    elif kind == "encoder":
        state["order"], state["categories"] = state.pop("_order"), state.pop("_values")
    elif kind == "estimator":
        state["max_error"] = None
        if networks := state.pop("networks_", None):
            checks = state.pop("familiarity_")
            members = [
                build("member", columns=None, voter=network, familiarity=check)
                for network, check in zip(networks, checks or [None] * len(networks), strict=True)
            ]
            classes, novelty = list(range(len(state["classes_"]))), state["novelty"]
            novelty = novelty if checks else None
            state["committee_"] = build(
                "committee", members=members, class_order=classes, novelty=novelty
            )


# Format 1 stored each class by its module and name.
CLASS_NAMES = {
    "learning": {},
    "learning.committee_model": {
        "CommitteeModel": "committee model",
        "Member": "member",
        "View": "member columns",
    },
    "learning.single": {"SingleModel": "single model"},
    "learning.fitted": {"Fitted": "fitted learner"},
    "learning.encoding": {"Encoder": "encoder"},
    "core.networks": {"Network": "network"},
    "core.scaling": {"Scaling": "scaling"},
    "core.novelty": {"Familiarity": "familiarity", "Reference": "reference rows"},
    "core.estimator": {"CommitteeClassifier": "estimator"},
}
