"""Choose in CV on the rows that it is given: what it picked, and by which inner scores."""

from dataclasses import dataclass, replace

from Orange.data import Table

from ..learners.choose_in_cv import Choice, ChooseInCV
from .held_out import headline_of
from .remarks import model_remarks
from .study import NO_VERDICT, Options, Study, checked


@dataclass(frozen=True, kw_only=True)
class ChoiceStudy(Study):
    choice: Choice

    @property
    def performance(self) -> str:
        metric, score = self.choice.metric, float(self.choice.scores[self.choice.best])
        text = f"In the inner folds that picked it, its {metric.name} was {metric.text(score)}."
        return NO_VERDICT if self.leaks else f"{text} That is optimistic."


def study_choice(learner: ChooseInCV, data: Table, options: Options) -> ChoiceStudy:
    """The learner's own folds, seed and choices of groups and order hold here."""
    planned = learner.plan(data)
    choice = learner.choose(planned, options.progress, options.n_jobs)
    inner = replace(options.stopped_at(1), folds=learner.folds, seed=learner.seed)
    measure = headline_of(learner.learners[choice.best], inner)
    study = checked(planned, [learner], options, measure, model_remarks(choice.model))
    return ChoiceStudy(**study, choice=choice)
