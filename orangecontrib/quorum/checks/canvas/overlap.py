"""Which links must share rows, as far as links and settings show it where no data flows."""

from dataclasses import dataclass, replace
from itertools import combinations

from .graph import Link, Node
from .kinds import BY_EYE

# As Data Sampler numbers its ways of sampling.
PROPORTION, FIXED_SIZE, FOLDS, BOOTSTRAP = range(4)
SAMPLE, REST = "data_sample", "remaining_data"
_FILTERS = {*BY_EYE, "OWSelectRows", "OWSelectByDataIndex", "OWOutliers", "OWNeighbors"}


@dataclass(frozen=True)
class Sampling:
    """Data Sampler's settings. Two that are `seeded` and equal draw the same rows."""

    way: int
    size: float
    repeats: bool
    seeded: bool
    others: tuple[object, ...] = ()


@dataclass(frozen=True)
class _Stream:
    """The rows of one `source` that passed the `cuts`: outputs that drop some of the rows.

    `repeater` has made copies of them.
    """

    source: object
    cuts: tuple[Link, ...] = ()
    repeater: Node | None = None


def must_share_rows(first: Link, second: Link) -> bool:
    return any(_overlap(a, b) for a in _streams(first) for b in _streams(second))


def repeater_before(link: Link) -> Node | None:
    """The widget that has put some row on this link twice, if one must have."""
    return next(filter(None, (stream.repeater for stream in _streams(link))), None)


def repeater_between(first: Link, second: Link) -> Node | None:
    """The one that made copies before the rows were parted between these two links."""
    pairs = ((a, b) for a in _streams(first) for b in _streams(second))
    return next((a.repeater for a, b in pairs if a.repeater and a.repeater is b.repeater), None)


def _streams(link: Link, passed: frozenset[Link] = frozenset()) -> list[_Stream]:
    node = link.source
    if node.kind is None or node.data is None or link in passed:  # a canvas may have loops
        return [_Stream(node.facts.get("file") or (node, link.output))]
    inputs = node.data_inputs if node.kind == "OWConcatenate" else [node.data]
    streams = [stream for each in inputs for stream in _streams(each, passed | {link})]
    sampling = node.facts.get("sampling")
    is_joined_to_itself = len(inputs) > 1 and any(
        _overlap(*two) for two in combinations(streams, 2)
    )
    if is_joined_to_itself or (sampling and sampling.repeats and link.output == SAMPLE):
        streams = [replace(stream, repeater=node) for stream in streams]
    if node.kind == "OWUnique":
        streams = [replace(stream, repeater=None) for stream in streams]
    if node.kind == "OWDataSampler" or (node.kind in _FILTERS and "annotated" not in link.output):
        streams = [replace(stream, cuts=(*stream.cuts, link)) for stream in streams]
    # Each way round a diamond of links would double them.
    return list(dict.fromkeys(streams))


def _overlap(first: _Stream, second: _Stream) -> bool:
    if first.source != second.source:
        return False
    for one, other in zip(first.cuts, second.cuts, strict=False):
        if not _is_one_cut(one, other):
            return _draws_overlap(one, other)
    return True  # the rows of one are among those of the other


def _is_one_cut(first: Link, second: Link) -> bool:
    one, other = (link.source.facts.get("sampling") for link in (first, second))
    is_twin = one is not None and one.seeded and one == other
    return first.output == second.output and (first.source is second.source or is_twin)


def _draws_overlap(first: Link, second: Link) -> bool:
    """Two samplers know nothing of each other. With one seed, a sample lies in any larger one."""
    sample, other = sorted((first, second), key=lambda link: link.output != SAMPLE)
    one, two = (link.source.facts.get("sampling") for link in (sample, other))
    if not (one and two) or first.source is second.source:
        return False
    if sample.output == other.output:
        return FOLDS not in (one.way, two.way)
    if not (one.seeded and two.seeded):
        return True
    return bool(one.way == two.way != FOLDS and one.size > two.size)
