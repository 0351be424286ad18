"""What keeps a score from being checked in full. A score is clear only if there is nothing."""

from collections.abc import Iterator

from ...core.messages import listed
from .case import Case
from .graph import COLUMNS, ROWS, Gap, Link, Node, data_before, links_before, sources_of
from .kinds import BY_EYE, LEARNERS, TO_BE_TRACED
from .scores import Method
from .steps import steps_at

TRACE = "Press Test with Shuffled Labels in Workflow Audit."


def gaps_in(case: Case) -> list[Gap]:
    score = case.score
    before = sources_of(links_before(score.node.inputs))
    gaps = [node.obstacle for node in before if node.obstacle]
    if not gaps:
        gaps += _missing_data(case)
    trace = case.canvas.traces.get(score.node)
    if trace is not None and trace.gap and not gaps:
        gaps.append(trace.gap)
    if trace is None or trace.gap:
        gaps += (gap for node in before if not node.obstacle and (gap := _untraced(case, node)))
    gaps += filter(None, (_picked_by_eye(case, link) for link in data_before(*score.tables)))
    # No run of the workflow shows what a loaded model has seen.
    gaps += (
        loaded_elsewhere(node.title)
        for node in before
        if node.facts.get("loads") and not node.obstacle
    )
    if score.lacks_a_learner:
        gaps.append(Gap(f"No learner is linked to '{score.node.title}'.", "Link one."))
    return list(dict.fromkeys(gaps))


def _missing_data(case: Case) -> Iterator[Gap]:
    score = case.score
    for link in score.tables:
        if link.table is None:
            silent = [each.source for each in data_before(link) if each.value is None][-1:]
            node = silent[0] if silent else link.source
            said = f" It says: {node.facts['error']}" if node.facts.get("error") else ""
            reason = f"No data reaches it, as '{node.title}' sends none.{said}"
            yield Gap(reason, f"Open '{node.title}', and see that it sends data.")
            return
    if score.method is Method.GIVEN_ROWS and not score.trained:
        yield Gap("The rows that trained its model are not on the canvas.", "Train the model here.")


def loaded_elsewhere(title: str) -> Gap:
    return Gap(
        f"'{title}' loads what was made elsewhere, so the rows that it has seen are unknown.",
        "Make it in this workflow.",
    )


def _untraced(case: Case, node: Node) -> Gap | None:
    if node.facts.get("loads"):
        return None
    if node.kind is None:
        return Gap(f"What happens in '{node.title}' is not known.", TRACE)
    sends_a_table = any(link.source is node for link in data_before(*case.score.tables))
    if sends_a_table and node.kind in TO_BE_TRACED | LEARNERS:
        return Gap(f"'{node.title}' may have used the labels.", TRACE)
    return None


def _picked_by_eye(case: Case, link: Link) -> Gap | None:
    node, cure = link.source, "If that went by the labels or a model, use all the data instead."
    if node.kind == "OWSelectRows" and (used := _conditions_on_picks(node)):
        return Gap(f"'{node.title}' picks rows by {listed(used)}, which a viewer added.", cure)
    if node.kind not in BY_EYE or link.value is None:
        return None
    marks = link.new_names & case.score.tested.features
    if marks and node.data and not any(steps_at(node)):
        return Gap(f"{listed(sorted(marks))} says what was picked in '{node.title}'.", cure)
    given, offered = (
        (node.data.table, node.data.features) if node.data else (None, frozenset[str]())
    )
    if link.carries == COLUMNS or not offered <= link.names:
        return Gap(f"The columns were picked in '{node.title}', and how is not known.", cure)
    is_all = len(link.table or ()) >= len(given) if given else "annotated" in link.output
    if link.carries == ROWS and not is_all:
        return Gap(f"The rows were picked in '{node.title}', and how is not known.", cure)
    return None


def _conditions_on_picks(node: Node) -> list[str]:
    """Such as Selected, or a model's prediction."""
    made = [
        link.new_names
        for link in data_before(*node.data_inputs)
        if link.source.kind in BY_EYE and link.source.data_inputs
    ]
    return [name for name in node.facts.get("conditions", ()) if any(name in own for own in made)]
