"""Write doc/rules.md from the list of checks: `python -m tools.make_rules`."""

from pathlib import Path

from orangecontrib.quorum.checks.checklist import CHECKS

OPENING = """# The audit's rules

[Workflow Audit](widgets/workflow-audit.md) applies these to every score on the canvas, and our \
evaluators to what lies before them. Scripts get those that need no canvas. \
A **leak** makes a score worthless. A **risk** may, and only \
you can tell. A **note** is seldom worth more than a sentence in your methods.
"""


def page() -> str:
    return OPENING + "".join(
        f"\n## {check.name}\n\n{check.cause}\n\n"
        f"- Grade: {check.grades}.\n- Bad: {check.bad}.\n- Good: {check.good}.\n"
        for check in CHECKS.values()
    )


if __name__ == "__main__":
    (Path(__file__).parents[1] / "doc" / "rules.md").write_text(page(), encoding="utf-8")
