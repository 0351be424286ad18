"""Python's names as words, for text that goes into a paper."""

import re

# Where taking out the underscores would not do.
_SETTINGS = {
    "alpha": "penalty",
    "n_estimators": "trees",
    "n_neighbors": "neighbours",
    "n_members": "members",
    "n_components": "components",
    "max_iter": "iteration limit",
    "max_depth": "depth limit",
    "max_features": "features tried at a split",
    "min_samples_split": "fewest samples to split",
    "min_samples_leaf": "fewest samples in a leaf",
    "random_state": "seed",
    "tol": "tolerance",
}
# These change how fast or how loudly a learner runs, and not its model.
_OF_RUNNING = ("n_jobs", "verbose", "preprocessors")


def setting_words(name: str) -> str:
    return _SETTINGS.get(name, name.replace("_", " "))


def settings_text(settings: dict[str, str]) -> str:
    """Such as "trees 100, seed 0"."""
    words = {"True": "yes", "False": "no", "None": "none"}
    return ", ".join(
        f"{setting_words(name)} {words.get(value, value)}"
        for name, value in settings.items()
        if name not in _OF_RUNNING
    )


def class_words(name: str) -> str:
    """'RandomForestLearner' gives 'random forest', and 'KNNLearner' 'KNN'."""
    name = re.sub(r"^Skl|(Learner|Classifier|Regressor|Model)$", "", name) or name
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)
    return " ".join(word if word.isupper() else word.lower() for word in words)


def named_with_settings(name: str, kind: type, settings: str) -> str:
    """A learner or model by the user's name for it, and by its kind where that says more."""
    words = class_words(kind.__name__)
    details = [words] if words.casefold() != name.casefold() else []
    details += [settings] if settings else []
    return f"{name} ({': '.join(details)})" if details else name


def call_words(arguments: str) -> str:
    """From Python's "method=EqualFreq(n=3)" to "method equal freq (n 3)"."""
    text = re.sub(r"(\w+)=", lambda name: f"{setting_words(name[1])} ", arguments)
    text = re.sub(r"\b(?:\w+\.)*([A-Z]\w+)", lambda name: class_words(name[1]), text)
    return text.replace("()", "").replace("(", " (").replace("'", "")
