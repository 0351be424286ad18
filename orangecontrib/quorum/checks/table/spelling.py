"""Classes whose names differ only in letter case."""

from collections import defaultdict
from collections.abc import Iterator

from ...core.messages import listed
from ...data.names import name_key
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade


def run(evaluation: Evaluation) -> Iterator[Finding]:
    classes, spellings = evaluation.classes, defaultdict(list)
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
