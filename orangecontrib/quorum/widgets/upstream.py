"""Asking the canvas what lies before a widget."""

from collections.abc import Sequence

from Orange.widgets.widget import OWWidget

from ..studies.stock_results import ResultsSource
from .workflow_graph import scheme_of


def results_source(widget: OWWidget, names: Sequence[str], index: int) -> ResultsSource | None:
    """The learner behind Test and Score's results, which lose their learners if they have several.

    A wrong guess does no harm: whoever uses it must check that it gives the same probabilities.
    """
    scheme = scheme_of(widget)
    if scheme is None or (node := scheme.widget_manager.node_for_widget(widget)) is None:
        return None
    for link in scheme.find_links(sink_node=node):
        scorer = scheme.widget_for_node(link.source_node)
        slots = getattr(scorer, "learners", None)
        if isinstance(slots, dict):
            named = [slot.learner for slot in slots.values() if slot.learner.name == names[index]]
            if (twins := names[:index].count(names[index])) < len(named):
                return ResultsSource(named[twins], getattr(scorer, "preprocessor", None))
    return None
