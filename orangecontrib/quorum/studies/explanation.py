"""What a committee uses: its columns as a whole, and what they did for one sample."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from Orange.base import Model
from Orange.data import Table

from ..committee.network.network import Network
from ..core.arrays import Array, dense, one_hot, some_rows
from ..core.messages import InputError
from ..core.standardising import centre
from ..data.computation import computed_columns
from ..data.feature_table import feature_table
from ..data.lineage import source_columns
from ..data.tables import layout_of
from ..data.training import TrainingData
from ..learners.committee_model import CommitteeModel
from ..learners.member_data import MemberColumns
from ..predictions.votes import Votes

MOST_CELLS_READ = 1 << 19
MOST_COLUMNS_SHOWN = 5


def contributions(model: CommitteeModel, aligned: Table, towards: Array) -> tuple[Array, Array]:
    """(rows, columns): how far each of the model's columns moved the members' mean score along
    `towards`, which is (rows, classes). And for each column, how many members read it."""
    totals = np.zeros((len(aligned), len(model.domain.attributes)))
    readers, towards = np.zeros(totals.shape[1], int), towards[:, model.committee.class_order]
    columns = matrix = sources = None
    for member in model.members:
        assert isinstance(member.columns, MemberColumns)
        if member.columns is not columns:
            columns, sources = member.columns, _sources(member.columns, model)
            matrix = columns(aligned) if isinstance(member.voter, Network) else None
        assert sources is not None
        if isinstance(member.voter, Network):
            inputs, parts = member.voter.contributions(matrix, towards)
            own = sources[columns.encoder.sources[inputs]]
            totals += parts @ own
        else:
            own, totals = sources, totals * np.nan
        readers += own.getnnz(axis=0) > 0
    return totals / len(model.members), readers


def _sources(columns: MemberColumns, model: CommitteeModel) -> sp.csr_matrix:
    """From a member's columns to the model's. One that mixes several is shared out evenly."""
    places, count = layout_of(model.domain).places, len(model.domain.attributes)
    if columns.attributes is model.domain.attributes:
        return sp.identity(count, format="csr")
    parents = [
        source_columns([column], model.domain, counterparts=True) for column in columns.attributes
    ]
    sizes = np.array(list(map(len, parents)))
    found = [places[id(parent)] for each in parents for parent in each]
    ends = np.r_[0, np.cumsum(sizes)]
    return sp.csr_matrix((np.repeat(1 / sizes, sizes), found, ends), (len(sizes), count))


def columns_used(model: CommitteeModel, training: TrainingData) -> Table:
    """A row for each column that the model needs, the most important first."""
    width, classes = len(model.domain.attributes), len(model.classes)
    rows = some_rows(
        np.arange(len(training.rows)), int(np.clip(MOST_CELLS_READ // width, 100, 1_000))
    )
    table, codes = training.table[rows], training.classes.values[rows]
    own_class = one_hot(codes, classes).T
    parts, readers = contributions(model, table, own_class - model.trained / model.trained.sum())
    importance = np.abs(parts).mean(axis=0)
    importance /= max(importance.sum(), 1e-300)

    values = np.array(dense(computed_columns(table, model.domain.attributes)))
    deviation = np.sqrt(centre(values, np.ones(len(rows)))[1])
    present = np.unique(codes)
    shifts = (own_class / np.maximum(own_class.sum(axis=0), 1)).T[present] @ values
    shifts /= np.where(deviation > 0, deviation, np.inf)
    shifts[:, layout_of(model.domain).categories > 0] = np.nan
    names = np.array(model.classes, object)[present]
    directions = (
        "high in " + names[shifts.argmax(axis=0)] + ", low in " + names[shifts.argmin(axis=0)]
    )
    directions[~(np.abs(shifts).max(axis=0) > 0)] = ""

    order = np.lexsort((-readers, -np.nan_to_num(importance)))
    figures = {"Importance": importance, "Members": readers}
    figures |= {f"Mean in {name}": shift for name, shift in zip(names, shifts, strict=True)}
    figures = {name: figure[order] for name, figure in figures.items()}
    texts = {"Direction": directions[order].tolist()}
    return feature_table(model.domain, order, figures, "Columns used", texts)


@dataclass(frozen=True)
class Explanation:
    """The columns that pushed a sample towards its leading class and towards the runner-up.

    Each comes with its share of all the pushing, either way.
    """

    leader: str
    runner_up: str
    for_leader: list[tuple[str, float]]
    for_runner_up: list[tuple[str, float]]


def explain_sample(model: Model, sample: Table, votes: Votes) -> Explanation:
    """`votes` are those that the predictions hold for this one row."""
    if not (isinstance(model, CommitteeModel) and isinstance(model.members[0].voter, Network)):
        raise InputError("Only a committee of networks can say which columns decided a call.")
    aligned = model.aligned(sample).table
    outputs = model.votes(aligned).outputs
    if outputs.shape != votes.outputs.shape or not np.allclose(outputs, votes.outputs, atol=1e-3):
        raise InputError("This Model did not make these predictions. Connect the one that did.")
    leader, runner_up = votes.in_the_running(np.zeros(1, int))[0, :2]
    towards = np.eye(len(model.classes))
    (parts,), _ = contributions(model, aligned, towards[[leader]] - towards[[runner_up]])
    shares = parts / max(np.abs(parts).sum(), 1e-300)

    def strongest(pushes: Array) -> list[tuple[str, float]]:
        best = np.argsort(-pushes)[:MOST_COLUMNS_SHOWN]
        return [
            (model.domain.attributes[at].name, float(pushes[at])) for at in best if pushes[at] > 0
        ]

    names = model.classes[leader], model.classes[runner_up]
    return Explanation(*names, strongest(shares), strongest(-shares))
