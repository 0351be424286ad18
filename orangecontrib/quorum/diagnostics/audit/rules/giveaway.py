"""A feature that alone tells the class."""

from collections.abc import Iterator

from ....checks.canvas.case import Case
from ....core.messages import listed
from ...giveaways import giveaways_in
from ..findings import Finding, Grade, Rule


def check(case: Case) -> Iterator[Finding]:
    if (planned := case.planned) is None:
        return
    found = case.memory.once(("giveaways", id(planned)), lambda: giveaways_in(planned.training))
    for names, is_code in found:
        yield Finding(
            Grade.LEAK if is_code else Grade.RISK,
            case.where_first(lambda link, name=names[0]: name in link.features),  # type: ignore[misc]
            f"One column alone gives the class away: {listed(names)}.",
            "If it is an id, a copy of the class or was recorded after the outcome, remove it in "
            "Select Columns.",
            in_study=True,
        )


RULE = Rule(
    "A column gives the class away",
    "Leak for a code; a risk for a measurement, which may be a true marker",
    "It will not be there, or not be filled in, when a new sample needs a call.",
    "The treatment as a feature for the diagnosis",
    "Select Columns, which removes it",
    check,
)
