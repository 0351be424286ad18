"""The confusion matrix of two columns of a Table."""

from collections.abc import Iterator

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ..checks.finding import Finding
from ..core.limits import check_class_count
from ..core.messages import InputError, listed
from ..data.labels import joint_classes
from ..data.marks import mark_of, prediction_columns, truth_column, untrained_classes
from ..data.names import UNKNOWN_NAME, name_key
from ..data.tables import find_column, in_memory
from ..predictions.evidence import evidence_in
from ..predictions.spare_names import restored_classes
from ..predictions.table import PREDICTION, check_is_about_classes, former_names, observed_classes
from ..scores.confusion import Confusion


def confusion_matrix(
    table: Table, observed: Variable | str | None = None, predicted: Variable | str | None = None
) -> Confusion:
    """Count the observed against the predicted classes, with a row and a column for Unknown.

    Parameters
    ----------
    table : Orange.data.Table
        Usually the result of `classify` or `cross_validate`. Row weights count.
    observed : str or Variable, optional
        The truth. By default, the column named like the model's target, or else the class.
    predicted : str or Variable, optional
        The calls. By default, the latest Prediction column.

    Returns
    -------
    Confusion
        With ``classes``; ``counts[observed, predicted]``, whose last row and column are Unknown;
        ``accuracy`` and ``coverage``; and ``accuracy_interval``, with ``low`` and ``high``. The
        last three are None where nothing is counted.

    Examples
    --------
    >>> from orangecontrib.quorum import CommitteeLearner, classify, confusion_matrix, load_dataset
    >>> model = CommitteeLearner()(load_dataset("khan-train"))
    >>> confusion_matrix(classify(model, load_dataset("khan-test"))).counts.sum(axis=1).tolist()
    [3, 6, 6, 5, 5]
    """
    table = in_memory(table)
    if observed is None or predicted is None:
        check_is_about_classes(table, "A confusion matrix")
    calls = default_predicted(table.domain) if predicted is None else _column(table, predicted)
    if calls is None:
        raise InputError("The data has no predictions. Choose a categorical column as predicted.")
    truth = truth_column(table.domain, calls) if observed is None else _column(table, observed)
    if truth is None:
        raise InputError("The data has no class to compare with. Choose a column as observed.")
    truths = observed_classes(table, truth, former_names(calls))
    called = restored_classes(table, calls)
    check_class_count(truth.name, len(truths.names))
    check_class_count(calls.name, len(called.names))
    classes, codes = joint_classes(truths, called.names)
    untrained = {*untrained_classes(calls), *classes[len(called.names) :]}
    return Confusion.count(classes, codes, called.codes, untrained, evidence_in(table, calls))


def _column(table: Table, column: Variable | str) -> Variable:
    name = column if isinstance(column, str) else column.name
    found = find_column(table.domain, name)
    if found is None:
        raise InputError(f"The data has no column '{name}'.")
    return found


def default_predicted(domain: Domain) -> Variable | None:
    if marked := prediction_columns(domain):
        return marked[-1]
    others = [column for column in comparable_columns(domain) if column is not domain.class_var]
    named = [column for column in others if name_key(column.name) == name_key(PREDICTION)]
    metas = [column for column in others if column in domain.metas]
    return next(iter(named or metas or others), None)


def comparable_columns(domain: Domain) -> list[Variable]:
    """Categorical columns, and a truth that the file gave as text or as numeric codes."""
    truths = [truth_column(domain, prediction) for prediction in prediction_columns(domain)]
    return [
        column
        for column in (*domain.class_vars, *domain.metas, *domain.attributes)
        if (column.is_discrete and mark_of(column, "role") not in ("reason", "fold", "running"))
        or any(column is truth for truth in truths)
    ]


def confusion_remarks(confusion: Confusion) -> Iterator[Finding]:
    sizes = confusion.counts.sum(axis=1)[:-1]
    if not confusion.correct.whole:
        cause = "No ticked cell holds a sample" if sizes.any() else "Every truth is unknown"
        yield Finding.note("nothing counted", f"{cause}, so there is no accuracy.")
    elif text := confusion.evidence.unsearched_note:
        yield Finding.note("evidence", text)
    if strangers := np.array(confusion.classes)[confusion.untrained & (sizes > 0)].tolist():
        text = f"The model has no class {listed(strangers)}, so those samples cannot be right."
        yield Finding.note("untrained", text)


def counts_table(confusion: Confusion) -> Table:
    """A row for each cell: observed, predicted, count."""
    names = (*confusion.classes, UNKNOWN_NAME)
    domain = Domain(
        [
            DiscreteVariable("Observed", names),
            DiscreteVariable("Predicted", names),
            ContinuousVariable("Count", number_of_decimals=0),
        ]
    )
    cells = np.indices(confusion.counts.shape).reshape(2, -1)
    table = Table.from_numpy(domain, np.vstack([cells, confusion.counts.ravel()]).T.copy())
    table.name = "Confusion counts"
    return table
