"""What a user says about related rows, and how learners pass that on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..core.messages import InputError

# A column's name, False for no column, or None to find one. True finds one too, and answers yes
# where the search would ask.
ColumnChoice = str | bool | None
# Each question's key, with the user's yes or no.
Replies = tuple[tuple[str, bool], ...]


@dataclass(frozen=True)
class SplitChoices:
    """Group by, Order by and Equal rows.

    A named group column adds to those that are found; only False switches the search off.
    `copies` says whether equal rows are copies of one sample, and None lets the data decide.
    """

    groups: ColumnChoice = None
    order: ColumnChoice = None
    copies: bool | None = None
    # Named elsewhere, such as in a learner inside the folds.
    further_groups: tuple[str, ...] = ()
    replies: Replies = ()

    def __post_init__(self) -> None:
        for name, choice in (("groups", self.groups), ("order", self.order)):
            if not (choice is None or isinstance(choice, str | bool)):
                raise InputError(f"{name} is a column's name, None, True or False, not {choice!r}.")

    @property
    def group_names(self) -> tuple[str, ...]:
        own = (self.groups,) if isinstance(self.groups, str) else ()
        return tuple(dict.fromkeys((*own, *self.further_groups)))

    @property
    def finds_order(self) -> bool:
        return self.order is None or self.order is True

    def replying(self, key: str, reply: bool) -> "SplitChoices":
        return replace(self, replies=(*self.replies, (key, reply)))

    def also_grouped_by(self, *names: str) -> "SplitChoices":
        return replace(self, further_groups=(*self.further_groups, *names))

    def switched_on(self) -> "SplitChoices":
        """With Automatic wherever the user chose no groups, or no order."""
        return replace(self, groups=self.groups or None, order=self.order or None)

    def around(self, *learners: object) -> "SplitChoices":
        """For folds around these learners: what any of them keeps together stays together here.

        A choice of no groups or no order holds, as lessons use it to show a leak.
        """
        choices = self
        for learner in with_inner_learners(learners):
            if isinstance(inner := getattr(learner, "own_split_choices", None), SplitChoices):
                choices = choices._adding(inner)
        return choices

    def _adding(self, inner: "SplitChoices") -> "SplitChoices":
        order, copies = self.order, self.copies
        if isinstance(order, str) and isinstance(inner.order, str) and order != inner.order:
            raise InputError(
                f"The rows cannot be ordered by both '{order}' and '{inner.order}'. Choose the "
                "same column under Order by in every widget."
            )
        if self.finds_order and inner.order:
            order = inner.order
        if copies is None and inner.copies:
            copies = True
        groups = True if self.groups is None and inner.groups is True else self.groups
        replies = tuple((dict(inner.replies) | dict(self.replies)).items())
        added = replace(self, groups=groups, order=order, copies=copies, replies=replies)
        return added if self.groups is False else added.also_grouped_by(*inner.group_names)


def with_inner_learners(learners: Iterable[object]) -> Iterator[object]:
    """The learners and all inside them. Our wrappers and Orange's use the same three names."""
    for learner in learners:
        yield learner
        # A learner for both kinds of target, such as Stacking, keeps its arguments in `kwargs`.
        held = {**getattr(learner, "kwargs", {}), **getattr(learner, "__dict__", {})}
        inner = held.get("learner"), held.get("base_learner"), *(held.get("learners") or ())
        yield from with_inner_learners(each for each in inner if each is not None)


class SplitsRows:
    """A learner that makes parts or folds of its own."""

    groups: ColumnChoice
    order: ColumnChoice
    copies: bool | None
    # Set by the learner's widget.
    replies: Replies = ()

    @property
    def own_split_choices(self) -> SplitChoices:
        return SplitChoices(self.groups, self.order, self.copies, replies=self.replies)

    @property
    def split_choices(self) -> SplitChoices:
        """Its own, with those of the learners inside it."""
        return self.own_split_choices.around(self)
