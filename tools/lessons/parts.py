"""Nodes that several lessons use."""

from typing import Any

from orangewidget.settings import Context

from ..workflows import Node

Place = tuple[float, float]
PLOT, MATRIX = "Classification Plot", "Unknown-Aware Confusion Matrix"
TEN_FOLDS = 3  # a place in Test and Score's list
CATEGORICAL, NUMERIC = 101, 102  # how Orange's contexts name a column's type


def node(title: str, place: Place, widget: str = "", **settings: Any) -> Node:
    return Node(title, widget or title, place, settings)


def data(title: str, place: Place, dataset: str = "noise", **settings: Any) -> Node:
    return node(title, place, "Lesson Data", dataset=dataset, **settings)


def stock_selection(title: str, place: Place, count: int) -> Node:
    anova = ("orange.preprocess.fss", {"score": 5, "strategy": 1, "k": count})
    return node(title, place, "Preprocess", storedsettings={"name": "", "preprocessors": [anova]})


def full_tree(title: str, place: Place) -> Node:
    unlimited = {"limit_min_leaf": False, "limit_min_internal": False, "limit_majority": False}
    return node(title, place, "Tree", learner_name="Tree", **unlimited)


def showing(title: str, widget: str, place: Place, **columns: tuple[str, int] | None) -> Node:
    return Node(title, widget, place, context=Context(attributes={}, metas={}, values=columns))


def by_prediction(title: str, place: Place) -> Node:
    columns = {"var": ("Tree", CATEGORICAL), "cvar": ("function", CATEGORICAL)}
    return showing(title, "Distributions", place, **columns)


def best_pair(title: str, place: Place) -> Node:
    axes = {"attr_x": ("diau f", NUMERIC), "attr_y": ("spo- mid", NUMERIC)}
    return showing(title, "Scatter Plot", place, attr_color=("function", CATEGORICAL), **axes)


def matrix_with(title: str, place: Place, classes: tuple[str, ...], right: bool) -> Node:
    """The stock Confusion Matrix, with its right cells selected, or its wrong ones."""
    size = range(len(classes))
    cells = {(row, column) for row in size for column in size if (row == column) == right}
    return Node(
        title,
        "Confusion Matrix",
        place,
        context=Context(classes=classes, values={"selection": cells}),
    )


def ten_folds(title: str, place: Place) -> Node:
    return node(title, place, "Test and Score", n_folds=TEN_FOLDS)


def scaling(place: Place) -> Node:
    steps: list[Any] = [("orange.preprocess.scale", {})]
    return node(
        "Normalize", place, "Preprocess", storedsettings={"name": "", "preprocessors": steps}
    )
