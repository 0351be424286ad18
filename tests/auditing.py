"""Audits with the labels traced, in this process, which saves starting Orange again."""

from orangecontrib.quorum.checks.canvas.case import Trace
from orangecontrib.quorum.runner.experiment import Experiment
from orangecontrib.quorum.runner.saved_audit import marks_so_far
from orangecontrib.quorum.studies.audit import audit
from orangecontrib.quorum.studies.tracing import testable_scores as scores_to_test
from orangecontrib.quorum.widgets.shuffle_test import needed_for, request_for
from orangecontrib.quorum.widgets.workflow_graph import graph_of


def traced(canvas):
    """The live canvas's audit, as after Test with Shuffled Labels."""
    nodes = graph_of(canvas.settle().scheme)
    scores = scores_to_test(nodes)
    request, live = request_for(canvas.scheme, scores, 0), needed_for(scores)
    experiment = Experiment(request.copy, request.scores)
    traces = experiment.decided(experiment.traces(), experiment.scores)
    return audit(
        nodes,
        traces={
            live[node.handle]: Trace(**vars(own) | {"blamed": [live[n.handle] for n in own.blamed]})
            for node, own in traces.items()
        },
    )


def marked(path):
    """What `--audit` says of one file."""
    *_, last = marks_so_far(path)
    return last
