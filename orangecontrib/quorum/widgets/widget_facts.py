"""The settings of a widget that the checks go by, as plain values."""

from typing import Any

from Orange.widgets.widget import OWWidget

from ..checks.canvas.overlap import BOOTSTRAP, FIXED_SIZE, PROPORTION, Sampling

# Each is a setting's value, or the name of the column that it holds.
_AS_THEY_ARE = (
    "resampling",
    "fold_feature",
    "attr_color",
    "split_choices",
    "cluster_var",
    "feature",
)
LOADING = ("OWLoadModel", "OWDistanceFile")


def facts_of(widget: OWWidget | None) -> dict[str, Any]:
    if widget is None:
        return {}
    facts = {
        name: getattr(value, "name", value)
        for name in _AS_THEY_ARE
        if (value := getattr(widget, name, None)) is not None
    }
    if errors := [str(message) for message in widget.Error.active]:
        facts["error"] = errors[0]
    return facts | _own_facts(widget) if type(widget).__module__.startswith("Orange.") else facts


def _own_facts(widget: Any) -> dict[str, Any]:
    match kind := type(widget).__name__:
        case "OWDiscretize":
            hints = widget.var_hints.items()
            return {"methods": {key and key[0]: int(hint.method_id) for key, hint in hints}}
        case "OWLinearProjection":
            return {"placement": int(widget.placement)}
        case "OWFeatureAsPredictor":
            return {"fitted": widget.apply_transformation_setting}
        case "OWPreprocess":
            return {"recipe": widget.buildpreproc()}
        case "OWRank":
            return {"keeps_all": widget.selectionMethod == widget.SelectAll}
        case "OWSelectRows":
            return {"conditions": [getattr(column, "name", "") for column, *_ in widget.conditions]}
        case "OWDataSampler":
            return {"sampling": _sampling(widget)}
    return {"loads": True} if kind in LOADING else {}


def _sampling(widget: Any) -> Sampling:
    way = widget.sampling_type
    return Sampling(
        way,
        size=widget.sampleSizePercentage if way == PROPORTION else widget.sampleSizeNumber,
        repeats=way == BOOTSTRAP or (way == FIXED_SIZE and bool(widget.replacement)),
        seeded=bool(widget.use_seed),
        others=(widget.stratify, widget.number_of_folds, widget.selectedFold),
    )
