"""Short ways to run a study, and to read what it says."""

from orangecontrib.quorum.splitting.choices import SplitChoices
from orangecontrib.quorum.studies.study import Options
from orangecontrib.quorum.studies.validate import validate


def validated(learner, data, split=None, in_detail=False, **options):
    options = Options(split=split or SplitChoices(), **options)
    return validate([learner], data, options, in_detail=in_detail)


def said(study):
    return {finding.topic: finding.text for finding in study.findings}
