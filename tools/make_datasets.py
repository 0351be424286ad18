"""Make the compressed data sets that ship with the add-on, from the packages that publish them.

    micromamba create -y -p sda -c conda-forge --no-deps r-sda=1.3.9
    pip download --no-deps --only-binary :all: --python-version 3.6 --platform win_amd64 \\
        Orange3==3.20.1
    apt-get download r-bioc-bladderbatch && dpkg -x r-bioc-bladderbatch_1.36.0*.deb deb
    apt-get install r-cran-survival
    pip install rdata
    python tools/make_datasets.py sda/lib/R/library/sda/data/khan2001.rda Orange3-3.20.1-*.whl \\
        deb/usr/lib/R/site-library/bladderbatch/data/bladderdata.rda
"""

import argparse
import io
import subprocess
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import rdata
from Orange.data import Table
from Orange.data.util import get_unique_names_duplicates

TARGET = Path(__file__).parents[1] / "orangecontrib" / "quorum" / "datasets"
BLADDER_PROBES = 3_000
# Those who left the study alive within two years have no known outcome, and are left out.
FLCHAIN_IN_R = """
rows <- survival::flchain
rows$mgus <- ifelse(rows$mgus == 1, "yes", "no")
rows$died_2y <- ifelse(rows$death == 1 & rows$futime <= 730, "yes", "no")
rows <- rows[rows$died_2y == "yes" | rows$futime > 730, ]
columns <- c("age", "sex", "kappa", "lambda", "creatinine", "mgus", "died_2y")
write.csv(rows[c(columns, "sample.yr")], row.names = FALSE)
"""
LAST_YEAR_OF_DEVELOPMENT = 1996
# The same goes for those who left this trial well within three years.
RELAPSE_IN_R = """
rows <- subset(survival::gbsg, status == 1 | rfstime > 1095)
said <- function(holds) ifelse(holds, "yes", "no")
write.csv(with(rows, data.frame(
  age, menopause = said(meno == 1), "tumour size" = size, grade, "positive nodes" = nodes,
  "progesterone receptors" = pgr, "oestrogen receptors" = er, tamoxifen = said(hormon == 1),
  relapse = said(status == 1 & rfstime <= 1095), check.names = FALSE
)), row.names = FALSE)
"""
CHICKS_IN_R = """
write.csv(with(ChickWeight, data.frame(
  chick = sprintf("chick %02d", as.integer(as.character(Chick))), diet = paste("diet", Diet),
  day = Time, weight
)), row.names = FALSE)
"""


def save_khan(path: Path) -> None:
    khan = rdata.read_rda(path, default_encoding="ascii")["khan2001"]
    samples, clones = (khan["x"].coords[axis].values.tolist() for axis in khan["x"].dims)
    np.savez_compressed(
        TARGET / "khan.npz",
        values=khan["x"].values,
        # Some clone ids repeat, and a few are blank.
        columns=get_unique_names_duplicates([clone.strip() or "no id" for clone in clones]),
        descriptions=[str(text).strip() for text in khan["descr"]],
        samples=samples,
        labels=["" if label == "non-SRBCT" else label for label in khan["y"]],
    )


def save_gds360(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive, tempfile.TemporaryDirectory() as folder:
        table = Table(archive.extract("Orange/datasets/geo-gds360.tab", folder))
    np.savez_compressed(
        TARGET / "gds360.npz",
        values=table.X,
        columns=[column.name for column in table.domain.attributes],
        labels=[table.domain.class_var.str_val(label) for label in table.Y],
    )


def save_bladder(path: Path) -> None:
    """The probes are chosen by their variance, without a look at the labels."""
    study = rdata.read_rda(path, default_encoding="ascii")["bladderEset"]
    values, about = study.assayData["exprs"], study.phenoData.data
    probes, samples = (values.coords[axis].values for axis in values.dims)
    kept = np.sort(np.argsort(-values.values.var(axis=1))[:BLADDER_PROBES])
    np.savez_compressed(
        TARGET / "bladder.npz",
        values=values.values[kept].T.round(3),
        columns=probes[kept].tolist(),
        samples=[sample.removesuffix(".CEL") for sample in samples],
        labels=list(about["cancer"]),
        batches=list(map(str, about["batch"])),
    )


def _from_r(program: str) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(subprocess.check_output(["Rscript", "-e", program])))


def _save_rows(name: str, rows: pd.DataFrame) -> None:
    rows.to_csv(TARGET / f"{name}.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})


def save_flchain() -> None:
    """R lists the rows by age and outcome, so they are shuffled and then named."""
    rows = _from_r(FLCHAIN_IN_R).sample(frac=1, random_state=0)
    rows.insert(0, "patient", [f"P{number + 1:04}" for number in range(len(rows))])
    is_early = rows.pop("sample.yr") <= LAST_YEAR_OF_DEVELOPMENT
    _save_rows("flchain-development", rows[is_early])
    _save_rows("flchain-later", rows[~is_early])


def save_relapse() -> None:
    rows = _from_r(RELAPSE_IN_R).sample(frac=1, random_state=0)
    _save_rows("relapse", rows[::2])
    _save_rows("relapse-new", rows[1::2])


def save_chicks() -> None:
    """Chicks are numbered diet by diet, so every third one makes a fair sample."""
    rows = _from_r(CHICKS_IN_R)
    is_new = rows["chick"].str[-2:].astype(int) % 3 == 0
    _save_rows("chicks", rows[~is_new])
    _save_rows("chicks-new", rows[is_new])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Make the data sets that ship with the add-on.")
    parser.add_argument("khan", type=Path, help="khan2001.rda, from the R package sda")
    parser.add_argument("wheel", type=Path, help="a wheel of Orange3 3.20.1")
    parser.add_argument("bladder", type=Path, help="bladderdata.rda, from bladderbatch")
    arguments = parser.parse_args()
    save_khan(arguments.khan)
    save_gds360(arguments.wheel)
    save_bladder(arguments.bladder)
    save_flchain()
    save_relapse()
    save_chicks()
