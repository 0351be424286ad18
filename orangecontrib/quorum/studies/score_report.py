"""Score Report: every score of some predictions, for all the rows and by subgroup."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from Orange.evaluation import Results
from scipy.stats import chi2

from ..checks.finding import Finding, warnings_in
from ..core.limits import MAX_SUBGROUPS
from ..core.messages import InputError, counted, warn_about
from ..core.progress import Progress, silent
from ..data.labels import Labels, read_labels
from ..data.tables import column_values, find_column
from ..data.target import Classes, Numbers
from ..scores.calibration import Z_95, calibration_line
from ..scores.confusion import Confusion
from ..scores.figures import Estimate
from ..scores.intervals import plain_estimates
from ..scores.metrics import METRICS, Metric
from ..scores.tally import Answers
from ..scores.verdict import verdict_on_classifier
from .scored_rows import ScoredRows
from .study import NO_VERDICT

OF_CLASSES = (
    *("auc", "average_precision", "sensitivity", "specificity", "ppv", "npv"),
    *("accuracy", "balanced_accuracy", "coverage", "brier", "log_loss"),
)
OF_NUMBERS = ("r2", "rmse", "mae")
CALIBRATION = {
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
}
NO_VALUE = "(missing)"
# A number with more values than this is cut into quarters.
MOST_VALUES_AS_GROUPS = 8
# The usual level.
CHANCE_OF_A_FALSE_DIFFERENCE = 0.05
# The least that is advised for judging calibration in a new cohort (Collins et al. 2016).
FEWEST_CASES_FOR_CALIBRATION = 100


def score_report(
    predictions: Table | Results, positive: str | None = None, by: str | None = None
) -> "ScoreReport":
    """Score predictions against their truth, with intervals that count independent samples.

    Parameters
    ----------
    predictions : Orange.data.Table or Orange.evaluation.Results
        From `cross_validate` or `classify`, or Orange's results, of which the first learner counts.
    positive : str, optional
        The class that sensitivity, specificity, PPV, NPV, average precision and calibration are
        about. By default, the rarest.
    by : str, optional
        A column, such as sex or site, for whose values the scores are also given apart.

    Returns
    -------
    ScoreReport
        ``report["auc"]`` has ``value``, ``low`` and ``high``, which are NaN where the rows cannot
        give a score. For classes there are accuracy, balanced_accuracy, coverage, auc,
        average_precision, brier, log_loss, sensitivity, specificity, ppv, npv, calibration_slope
        and calibration_intercept; for a number r2, rmse and mae. ``subgroups`` holds such a report
        for each value of `by`, and ``p_of_difference("auc")`` tests whether they differ.

    Examples
    --------
    >>> from orangecontrib.quorum import CommitteeLearner, classify, load_dataset, score_report
    >>> model = CommitteeLearner()(load_dataset("flchain-development"))
    >>> report = score_report(classify(model, load_dataset("flchain-later")), by="sex")
    >>> report["auc"].low > 0.75, sorted(report.subgroups)
    (True, ['F', 'M'])
    """
    read = ScoredRows.of_results if isinstance(predictions, Results) else ScoredRows.of_table
    report = report_on(read(predictions), positive, by)
    warn_about(warnings_in(report.findings))
    return report


@dataclass(frozen=True, eq=False)
class ScoreReport(Mapping[str, Estimate]):
    """The `estimates` for some of the rows' `answers`. For a number, `positive` is None."""

    rows: ScoredRows = field(repr=False)
    answers: Answers = field(repr=False)
    positive: int | None
    estimates: dict[str, Estimate]
    by: str = ""
    subgroups: dict[str, "ScoreReport"] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Estimate:
        return self.estimates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.estimates)

    def __len__(self) -> int:
        return len(self.estimates)

    @property
    def classes(self) -> tuple[str, ...]:
        """None for a number."""
        return self.rows.target.names if isinstance(self.rows.target, Classes) else ()

    @property
    def about_positive(self) -> Answers:
        return self.answers.about(self.positive or 0)

    @property
    def confusion(self) -> Confusion:
        answers = self.answers
        evidence = self.rows.evidence[answers.rows]
        return Confusion.count(self.classes, answers.truth, answers.calls, (), evidence)

    @property
    def size(self) -> str:
        """Such as "3,052 samples, 170 of them 'yes'"."""
        samples, weights = self.rows.evidence[self.answers.rows].sample_count, self.answers.weights
        total = round(weights.sum())
        text = counted(total, "sample" if samples == total else "row")
        if self.positive is not None:
            cases = weights[self.answers.truth == self.positive].sum()
            text += f", {cases:,.0f} of them '{self.classes[self.positive]}'"
        return (
            text if samples == total else f"{text}, from {counted(samples, 'independent sample')}"
        )

    def baseline(self, name: str) -> float:
        """What always guessing these rows' commonest class, or their mean, scores."""
        if name in CALIBRATION:
            return np.nan
        return _metric(name, self.positive).baseline(self.rows.target[self.answers.rows])

    def p_of_difference(self, name: str) -> float:
        """Cochran's test of the subgroups' scores. NaN unless two of them have one."""
        known = [own[name] for own in self.subgroups.values() if own[name].low < own[name].high]
        if len(known) < 2:
            return np.nan
        values, lows, highs = np.transpose([(each.value, each.low, each.high) for each in known])
        centre = np.average(values, weights=1 / np.square(highs - lows))
        # An interval may be lopsided, and counts with the side that faces the others if longer.
        facing = np.where(values > centre, values - lows, highs - values)
        errors = np.maximum(facing, (highs - lows) / 2) / Z_95
        centre = np.average(values, weights=1 / np.square(errors))
        return float(chi2.sf(np.square((values - centre) / errors).sum(), len(known) - 1))

    def subgroup_verdict(self, name: str) -> str:
        subject, p_value = f"The {score_name(name)}", self.p_of_difference(name)
        if self.rows.leaks:
            return NO_VERDICT
        if np.isnan(p_value):
            return (
                f"{subject} cannot be compared, as fewer than two groups of '{self.by}' have one."
            )
        figure = p_text(p_value)
        if p_value < CHANCE_OF_A_FALSE_DIFFERENCE:
            return f"{subject} differs by '{self.by}', by more than luck explains ({figure})."
        return (
            f"{subject} differs by '{self.by}' no more than luck explains ({figure}). Wide "
            "intervals may still hide a difference."
        )

    def verdict(self) -> list[str]:
        if self.rows.leaks:
            return [NO_VERDICT]
        if self.positive is None:
            r2 = self["r2"]
            words = "beats" if r2.low > 0 else "has not been shown to beat"
            return [f"It {words} guessing the mean: its R² is {r2.text(score_text('r2'))}."]
        if np.isnan(self["auc"].value):
            return ["These rows are all of one class, so they cannot show whether it beats chance."]
        mean, observed = self.about_positive.mean_and_observed
        risks = (
            f"Its mean probability of '{self.classes[self.positive]}' is {mean:.1%}, and "
            f"{observed:.1%} were observed."
        )
        return [*verdict_on_classifier(self["auc"], self.confusion), risks]

    @property
    def findings(self) -> list[Finding]:
        findings = list(self.rows.findings)
        if reason := self.rows.evidence.unsearched_note:
            findings.append(Finding.note("evidence", reason))
        if self.positive is None:
            return findings
        own = self.about_positive
        if certain := int(np.isin(own.probabilities[:, 1], (0, 1)).sum()):
            text = (
                f"The calibration slope and intercept leave out {counted(certain, 'row')} with a "
                "probability of exactly 0 or 1."
            )
            findings.append(Finding.note("certain", text))
        if min(own.truth.sum(), (1 - own.truth).sum()) < FEWEST_CASES_FOR_CALIBRATION:
            text = (
                f"Calibration is hard to judge with under {FEWEST_CASES_FOR_CALIBRATION} samples "
                "of a class. Read its intervals."
            )
            findings.append(Finding.note("few cases", text))
        return findings

    def table(self) -> Table:
        """A row for each score, of all the rows and then of each subgroup."""
        reports = [("All", self), *self.subgroups.items()]
        cells = [(group, name, own[name]) for group, own in reports for name in own]
        figures = list(map(ContinuousVariable, ("Value", "Low", "High", "Independent samples")))
        table = Table.from_numpy(
            Domain(figures, None, list(map(StringVariable, ("Group", "Score")))),
            np.array([[*vars(estimate).values()] for *_, estimate in cells], float),
            metas=np.array([[group, score_label(name)] for group, name, _ in cells], object),
        )
        table.name = "Scores"
        return table


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def score_label(name: str) -> str:
    return CALIBRATION.get(name) or METRICS[name].label


def score_name(name: str) -> str:
    """As it stands inside a sentence."""
    return METRICS[name].name if name in METRICS else CALIBRATION[name].lower()


def score_text(name: str) -> Callable[[float], str]:
    return METRICS[name].text if name in METRICS else "{:z.2f}".format


def report_on(
    rows: ScoredRows, positive: str | None, by: str | None, progress: Progress = silent
) -> ScoreReport:
    code = rows.target.positive(positive) if isinstance(rows.target, Classes) else None
    whole = _scored(rows, rows.answers, code)
    if by is None:
        return whole
    groups, subgroups = _groups(rows, by), dict[str, ScoreReport]()
    for place, name in (*enumerate(groups.names), (-1, NO_VALUE)):
        progress(len(subgroups) / (len(groups.names) + 1))
        if len(own := np.flatnonzero(groups.codes == place)):
            subgroups[name] = _scored(rows, rows.answers[own], code)
    return replace(whole, by=by, subgroups=subgroups)


def _metric(name: str, positive: int | None) -> Metric:
    metric = METRICS[name]
    return replace(metric, positive=positive) if metric.about_one_class and positive else metric


def _scored(rows: ScoredRows, answers: Answers, positive: int | None) -> ScoreReport:
    evidence = rows.evidence[answers.rows]
    names = OF_NUMBERS if positive is None else OF_CLASSES
    metrics = [_metric(name, positive) for name in names]
    estimates = dict(zip(names, plain_estimates(metrics, answers, evidence), strict=True))
    if positive is not None:
        intercept, slope = calibration_line(answers.about(positive), evidence)
        estimates |= dict(zip(CALIBRATION, (slope, intercept), strict=True))
        if not np.ptp(answers.truth):
            estimates["auc"] = Estimate.lacking()
    return ScoreReport(rows, answers, positive, estimates)


def _groups(rows: ScoredRows, name: str) -> Labels:
    """Of the answers' rows."""
    if rows.table is None or (column := find_column(rows.table.domain, name)) is None:
        raise InputError(f"The predictions have no column '{name}'. Choose another to score by.")
    if column.is_continuous:
        values = column_values(rows.table, column)[rows.answers.rows]
        if len(np.unique(values[known := ~np.isnan(values)])) > MOST_VALUES_AS_GROUPS:
            quarters = np.where(known, Numbers("", values, 1.0 * known, known).ranges(4), -1)
            spans = (values[quarters == quarter] for quarter in range(quarters.max() + 1))
            text = column.str_val if column.is_time else "{:g}".format
            return Labels(tuple(f"{text(v.min())} to {text(v.max())}" for v in spans), quarters)
    labels = read_labels(rows.table, column)
    groups = Labels(labels.names, labels.codes[rows.answers.rows])
    if (count := np.count_nonzero(groups.sizes())) > MAX_SUBGROUPS:
        raise InputError(
            f"'{column.name}' has {count:,} different values; the limit is {MAX_SUBGROUPS} "
            "subgroups. Merge some in Edit Domain, or choose another column."
        )
    return groups
