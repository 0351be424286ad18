"""Classes whose names differ only in letter case."""

from collections import defaultdict
from collections.abc import Iterator

from ...core.messages import listed
from ...data.names import name_key
from ...data.target import Classes
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade, NotRun


def run(evaluation: Evaluation) -> Iterator[Finding]:
    classes, spellings = evaluation.planned.target, defaultdict(list)
    if not isinstance(classes, Classes):
        raise NotRun("the target has no classes")
    for code in classes.order:
        spellings[name_key(classes.names[code])].append(classes.names[code])
    for names in spellings.values():
        if len(names) > 1:
            yield Finding(
                Grade.RISK,
                f"In '{classes.name}', {listed(names)} count as different classes.",
                "If they are one, merge them in Edit Domain.",
                blamed=evaluation.origins.makers(classes.name),
            )


CHECK = Check(
    run=run,
    looks_for="misspelt classes",
    name="One class in two spellings",
    grades="Risk",
    cause="They stay two classes, since AA and aa can be two genotypes.",
    bad="Tumour and TUMOUR",
    good="Edit Domain, which merges them",
)
