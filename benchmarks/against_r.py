"""Score Report beside R's pROC and rms.

It needs Debian's r-cran-proc and r-cran-rms.
"""

import subprocess
import warnings

import numpy as np
from Orange.classification import LogisticRegressionLearner, RandomForestLearner
from Orange.data import Table

from orangecontrib.quorum import CommitteeLearner, classify, load_dataset, score_report

from .decisions import simulated
from .sets import print_header, print_row

IN_R = """
suppressMessages({library(pROC); library(rms)})
rows <- read.table(file("stdin"), col.names = c("y", "p"))
auc <- ci.auc(roc(rows$y, rows$p, direction = "<", quiet = TRUE))
line <- suppressWarnings(val.prob(rows$p, rows$y, pl = FALSE))
cat(format(c(auc[2], auc[1], auc[3], line["Slope"], line["Intercept"]), digits = 10))
"""


def compare(name: str, predictions: Table) -> None:
    positive = predictions.domain.class_var.values[1]
    pairs = zip(predictions.Y, predictions.get_column(f"Probability of {positive}"), strict=True)
    rows = "".join(f"{truth:.0f} {risk:.17g}\n" for truth, risk in pairs)
    theirs = subprocess.check_output(["Rscript", "-e", IN_R], input=rows, text=True).split()
    report = score_report(predictions, positive)
    auc, line = report["auc"], [report[f"calibration_{part}"] for part in ("slope", "intercept")]
    ours = [auc.value, auc.low, auc.high, *(each.value for each in line)]
    gap = np.abs(np.array(ours) - np.array(theirs, float)).max()
    print_row(name, *(f"{value:.4f}" for value in ours), f"{gap:.0e}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_header("Predictions", "AUC", "Low", "High", "Slope", "Intercept", "Largest gap from R")
    flchain = load_dataset("flchain-development"), load_dataset("flchain-later")
    learners = CommitteeLearner(), LogisticRegressionLearner(), RandomForestLearner(random_state=0)
    for title, (training, new) in (("flchain", flchain), ("Simulated", simulated(3000, 1, 0))):
        for learner in learners:
            compare(f"{title}, {learner.name}", classify(learner(training), new))
    compare("flchain, 300 rows", classify(learners[1](flchain[0]), flchain[1][:300]))
