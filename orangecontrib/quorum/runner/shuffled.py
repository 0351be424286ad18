"""The process that Workflow Audit starts: `python -m ...runner.shuffled FOLDER`."""

import json
import pickle
import sys
import warnings
from pathlib import Path

from .confinement import confine, prepare

# These would run long, and their learner is cross-validated in their place.
IDLE = ("OWLeakageCheck", "OWOverfittingCurves", "OWPermutationPlot", "OWParameterFitter")


def main(folder: Path) -> None:
    from Orange.data import Table
    from orangecanvas.scheme import SchemeNode
    from orangecanvas.scheme.signalmanager import SignalManager

    from ..checks.canvas.scores import score_at
    from ..studies.shuffle_test import figures_of, shuffled
    from ..widgets.workflow_graph import graph_of
    from .application import widget_registry
    from .stand_ins import build, stand_in
    from .workflow import Workflow

    widget_registry()
    confine(folder)
    copy = pickle.loads((folder / "copy.pickle").read_bytes())
    nodes = [
        stand_in(description, title)
        if place in copy.loaded
        else SchemeNode(description, title, properties=settings)
        for place, (description, title, settings) in enumerate(copy.nodes)
    ]
    workflow = Workflow(None)
    build(workflow, nodes, copy.links, IDLE)
    for seed in range(copy.shuffles):
        for place, outputs in copy.loaded.items():
            for channel in nodes[place].output_channels():
                value = outputs.get(channel.id)
                value = shuffled(value, copy.labels, seed) if isinstance(value, Table) else value
                SignalManager.send(workflow.scheme.signal_manager, nodes[place], channel, value)
        graph, figures = graph_of(workflow.settle(float("inf")).scheme, True), []
        for place in copy.scores:
            own = figures_of(score) if (score := score_at(graph[place])) else []
            for learner, (name, *numbers) in enumerate(own):
                title = f"{nodes[place].title}: {name}" if len(own) > 1 else nodes[place].title
                figures.append([place, learner, title, *numbers])
        with (folder / "figures.jsonl").open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(figures) + "\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    prepare(Path(sys.argv[1]))
    main(Path(sys.argv[1]))
