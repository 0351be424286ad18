"""Where a column came from, and what was fitted on the way."""

from collections.abc import Iterator, Sequence

from Orange.data import Domain, Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknowns, ReplaceUnknownsModel, ReplaceUnknownsRandom
from Orange.preprocess.transformation import Normalizer
from Orange.projection.base import ComputeValueProjector

from .tables import layout_of

IMPUTATION, DISCRETIZATION = "imputation", "discretization"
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


def ancestry(variables: Sequence[Variable]) -> Iterator[Variable]:
    """The variables and all that they are computed from, each once."""
    seen, waiting = set(), list(variables)
    while waiting:
        variable = waiting.pop()
        if id(variable) not in seen:
            seen.add(id(variable))
            yield variable
            waiting.extend(parents(variable) or ())


def fitted_step(variable: Variable) -> str | None:
    """The kind of the step that made this column, if it learned from data."""
    step = variable.compute_value
    if step is None:
        return None
    return next((kind for types, kind in _FITTED_STEPS if isinstance(step, types)), None)


def source_columns(variables: Sequence[Variable], source: Domain) -> tuple[Variable, ...]:
    """The features of `source` that the variables need; all of them, where that cannot be told."""
    if variables is source.attributes:
        return tuple(variables)
    places = layout_of(source).places
    needed, seen, waiting = set(), set(), list(variables)
    while waiting:
        variable = waiting.pop()
        if id(variable) in places:
            needed.add(places[id(variable)])
        elif id(variable) not in seen:
            seen.add(id(variable))
            above = parents(variable)
            if not above:
                return tuple(source.attributes)
            waiting.extend(above)
    return tuple(source.attributes[place] for place in sorted(needed))
