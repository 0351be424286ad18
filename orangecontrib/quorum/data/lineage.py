"""Where a column came from, and what was fitted on the way."""

from collections.abc import Iterator, Sequence

from Orange.data import Domain, Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknowns, ReplaceUnknownsModel, ReplaceUnknownsRandom
from Orange.preprocess.transformation import Normalizer
from Orange.projection.base import ComputeValueProjector

from .computation import ComputedColumn
from .tables import layout_of

IMPUTATION, DISCRETIZATION = "imputation", "discretization"
WITHIN_SAMPLES = "normalisation within samples"
_FITTED_STEPS = (
    (Normalizer, "normalisation"),
    (Discretizer, DISCRETIZATION),
    (ComputeValueProjector, "a projection such as PCA"),
    ((ReplaceUnknowns, ReplaceUnknownsModel, ReplaceUnknownsRandom), IMPUTATION),
)


def parents(variable: Variable) -> Sequence[Variable] | None:
    """The columns that this one is computed from, or None where Orange does not say."""
    step = variable.compute_value
    if step is None:
        return ()
    if isinstance(step, ComputedColumn) and step.compute_shared.mixes_columns:
        return step.compute_shared.inputs
    if isinstance(step, ReplaceUnknownsModel):
        inputs = step.model.original_domain.attributes
        return (step.variable, *inputs)
    if isinstance(step, ComputeValueProjector):
        source = getattr(getattr(step.compute_shared, "projection", None), "pre_domain", None)
        return None if source is None else source.attributes
    if isinstance(getattr(step, "variable", None), Variable):
        return (step.variable,)
    if hasattr(step, "expression") and hasattr(step, "args"):  # the Formula widget
        return [source for _, source in step.args]
    return None


def likely_inputs(variable: Variable) -> Sequence[Variable]:
    """For a step that Orange knows nothing about: the columns of a domain that it has kept."""
    step = variable.compute_value
    kept = (
        getattr(holder, "domain", None) for holder in (getattr(step, "compute_shared", None), step)
    )
    return next((domain.attributes for domain in kept if isinstance(domain, Domain)), ())


class Walk:
    """Visits each variable once. Thousands of columns may share one long list of parents."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self._waiting, self._seen = list(variables), dict[int, object]()

    def __iter__(self) -> Iterator[Variable]:
        while self._waiting:
            if self._is_new(variable := self._waiting.pop()):
                yield variable

    def add(self, variables: Sequence[Variable]) -> None:
        if len(variables) < 2 or self._is_new(variables):
            self._waiting.extend(variables)

    def _is_new(self, item: object) -> bool:
        is_new = id(item) not in self._seen
        self._seen[id(item)] = item  # kept alive, so that no other object gets its id
        return is_new


def ancestry(variables: Sequence[Variable]) -> Iterator[Variable]:
    """The variables and all that they are computed from, each once."""
    for variable in (walk := Walk(variables)):
        yield variable
        walk.add(parents(variable) or ())


def normalised_within_samples(variables: Sequence[Variable], source: Domain) -> bool:
    """Whether they are computed from `source` by a step that takes out each row's own scale."""
    places = layout_of(source).places
    for variable in (walk := Walk(variables[:1])):
        if id(variable) not in places:
            step = variable.compute_value
            if isinstance(step, ComputedColumn) and step.compute_shared.within_samples:
                return True
            walk.add(parents(variable) or ())
    return False


def counterpart(variable: Variable) -> Variable | None:
    """The column that a normalised one stands for, though others went into it too."""
    step = variable.compute_value
    return step.variable if isinstance(step, ComputedColumn) else None


def fitted_step(variable: Variable) -> str | None:
    """The kind of the step that made this column, if it depends on the table it was given."""
    step = variable.compute_value
    if step is None:
        return None
    if isinstance(step, ComputedColumn):
        return "preprocessing" if step.compute_shared.learned else WITHIN_SAMPLES
    return next((kind for types, kind in _FITTED_STEPS if isinstance(step, types)), None)


def source_columns(
    variables: Sequence[Variable], source: Domain, counterparts: bool = False
) -> tuple[Variable, ...]:
    """The features of `source` that the variables need; all of them, where that cannot be told.

    With `counterparts`, a column that is normalised within samples counts as its raw self alone.
    """
    if variables is source.attributes:
        return tuple(variables)
    places, needed = layout_of(source).places, []
    for variable in (walk := Walk(variables)):
        if id(variable) in places:
            needed.append(places[id(variable)])
        elif counterparts and (own := counterpart(variable)) is not None:
            walk.add([own])
        elif above := parents(variable):
            walk.add(above)
        else:
            return tuple(source.attributes)
    return tuple(source.attributes[place] for place in sorted(needed))
