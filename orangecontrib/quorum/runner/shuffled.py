"""The process that Workflow Audit starts: `python -m ...runner.shuffled FOLDER LANGUAGE`."""

import json
import pickle
import sys
import warnings
from pathlib import Path

from .confinement import confine, prepare


def main(folder: Path) -> None:
    from .application import application
    from .experiment import Experiment

    def answer(items: list[object]) -> None:
        with (folder / "answers.jsonl").open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(items) + "\n")

    application()
    confine(folder)
    request = pickle.loads((folder / "request.pickle").read_bytes())
    experiment = Experiment(request.copy, request.scores)
    answer(
        [
            [node.handle, trace.evidence, [each.handle for each in trace.blamed], trace.gap]
            for node, trace in experiment.traces().items()
        ]
    )
    for seed in range(request.shuffles):
        figures = experiment.figures(experiment.scores, seed)
        answer([[node.handle, own] for node, own in figures.items()])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    prepare(Path(sys.argv[1]), sys.argv[2])
    main(Path(sys.argv[1]))
