"""The lessons' data: published sets, and seeded noise."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.data.table import get_sample_datasets_dir

from ..core.limits import MAX_CLASSES, MAX_NOISE_CELLS, MAX_NOISE_ROWS, check_range
from ..core.messages import InputError, listed


@dataclass(frozen=True)
class Source:
    title: str
    description: str
    citation: str


_KHAN = (
    "Khan J. et al. (2001). Classification and diagnostic prediction of cancers using gene "
    "expression profiling and artificial neural networks. Nature Medicine 7, 673–679. "
    "Taken from the R package sda 1.3.9 (GPL-3.0-or-later)."
)

_FLCHAIN = (
    "Dispenzieri A. et al. (2012). Use of nonclonal serum immunoglobulin free light chains to "
    "predict overall survival in the general population. Mayo Clinic Proceedings 87, 517–523. "
    "Made from flchain, in T. Therneau's R package survival 3.5-3 (LGPL-2.0-or-later)."
)

_RELAPSE = (
    "Schumacher M. et al. (1994). Randomized 2 × 2 trial evaluating hormonal treatment and the "
    "duration of chemotherapy in node-positive breast cancer patients. Journal of Clinical "
    "Oncology 12, 2086–2093. Made from gbsg, in T. Therneau's R package survival 3.5-3 "
    "(LGPL-2.0-or-later)."
)

_CHICKS = (
    "Crowder M. and Hand D. (1990). Analysis of Repeated Measures, example 5.3. Chapman and Hall. "
    "Made from ChickWeight, in R 4.2.2 (GPL-2.0-or-later)."
)

SOURCES = {
    "khan-train": Source(
        "Khan tumours: training",
        "63 small round blue cell tumours of childhood, 2,308 genes. The four diagnoses look alike "
        "under a microscope: Burkitt lymphoma (BL), Ewing's sarcoma (EWS), neuroblastoma (NB) and "
        "rhabdomyosarcoma (RMS).",
        _KHAN,
    ),
    "khan-test": Source(
        "Khan tumours: test",
        "25 further samples, with the same genes. Five belong to none of the four classes, so "
        "their truth is unknown: TEST-3, TEST-5 and TEST-11 are other cancers, and TEST-9 and "
        "TEST-13 are normal muscle.",
        _KHAN,
    ),
    "gds360": Source(
        "GDS360 breast tumours",
        "24 breast tumours, 9,485 genes: 14 resistant to docetaxel and 10 sensitive to it. With "
        "so many genes and so few samples, some genes fit any labelling.",
        "Chang J. C. et al. (2003). Gene expression profiling for the prediction of therapeutic "
        "response to docetaxel in patients with breast cancer. The Lancet 362, 362–369. "
        "NCBI GEO data set GDS360, taken from Orange 3.20.1 (GPL-3.0-or-later).",
    ),
    "bladder": Source(
        "Bladder samples in five batches",
        "57 samples: 40 cancers, 8 normal bladders and 9 biopsies of tissue beside a tumour, "
        "measured in five batches. These are the 3,000 most variable of 22,283 probes, as logs "
        "rounded to three decimals.",
        "Dyrskjøt L. et al. (2004). Gene expression in the urinary bladder. Cancer Research 64, "
        "4040–4048. Taken from J. T. Leek's R package bladderbatch 1.36.0 (Artistic-2.0).",
    ),
    "yeast": Source(
        "Yeast gene functions",
        "186 genes of baker's yeast, measured in 79 experiments. The class is the gene's function: "
        "proteasome, respiration or ribosome.",
        "Brown M. P. S. et al. (2000). Knowledge-based analysis of microarray gene expression data "
        "by using support vector machines. PNAS 97, 262–267. Orange's own brown-selected.",
    ),
    "flchain-development": Source(
        "Deaths within two years: development",
        "Residents of Olmsted County, Minnesota, aged 50 or over, whose blood was sampled in 1995 "
        "or 1996: age, sex, the free light chains kappa and lambda, creatinine, and whether they "
        "had a monoclonal gammopathy (mgus). About one in twenty died within two years. Those who "
        "left the study sooner are left out.",
        _FLCHAIN,
    ),
    "flchain-later": Source(
        "Deaths within two years: later cohort",
        "Other residents, sampled from 1997 to 2003, with the same columns.",
        _FLCHAIN,
    ),
    "relapse": Source(
        "Breast cancer relapse",
        "A random half of the women in a German study of breast cancer that had reached the lymph "
        "nodes. The class says whether they relapsed or died within three years. Those who left "
        "the study sooner are left out.",
        _RELAPSE,
    ),
    "relapse-new": Source(
        "Breast cancer relapse: other women", "The other half, with the same columns.", _RELAPSE
    ),
    "chicks": Source(
        "Growing chicks",
        "34 chicks on four diets, each weighed up to twelve times in its first three weeks. The "
        "target is the weight, in grams.",
        _CHICKS,
    ),
    "chicks-new": Source(
        "Growing chicks: other chicks", "The other 16 chicks of the same experiment.", _CHICKS
    ),
}

NOISE = Source(
    "Seeded noise",
    "Normally distributed numbers, with classes dealt at random. Unless some columns are "
    "informative there is nothing to learn, so any score above chance is luck or a leak.",
    "After Demšar J. and Zupan B. (2021). Hands-on training about overfitting. PLOS Computational "
    "Biology 17, e1008671.",
)
NUMERIC_NOISE = Source(
    "Seeded noise, numeric target",
    "Normally distributed numbers, and a target that is one more of them. Unless some columns are "
    "informative there is nothing to learn, so any R² above 0 is luck or a leak.",
    NOISE.citation,
)


def load_dataset(name: str) -> Table:
    """Load one of the lessons' published data sets. This needs no network.

    Parameters
    ----------
    name : str
        "khan-train", "khan-test", "gds360", "bladder", "yeast", "flchain-development",
        "flchain-later", "relapse", "relapse-new", "chicks" or "chicks-new".
        The Lesson Data page of the manual gives each one's source.

    Returns
    -------
    Orange.data.Table
        A copy that the caller may change.

    Examples
    --------
    >>> from orangecontrib.quorum import load_dataset
    >>> load_dataset("khan-train").X.shape
    (63, 2308)
    """
    if name not in SOURCES:
        raise InputError(
            f"There is no data set '{name}'. Choose from {listed(SOURCES, len(SOURCES))}."
        )
    if name == "yeast":
        table = _yeast()
    elif name in ("gds360", "bladder"):
        table = _packed(name, "disease state" if name == "gds360" else "tissue")
    elif name.startswith("khan"):
        khan = _packed("khan", "diagnosis")
        is_test = np.char.startswith(khan.metas[:, 0].astype(str), "TEST")
        table = khan[is_test == (name == "khan-test")]
    else:
        table = _from_csv(name)
    table = table.copy()
    table.name = name
    return table


@cache
def _yeast() -> Table:
    return Table(str(Path(get_sample_datasets_dir(), "brown-selected.tab")))


@cache
def _from_csv(name: str) -> Table:
    """The last column that is no text is the target."""
    table = Table(str(Path(__file__).with_name(f"{name}.csv.gz")))
    *features, outcome = table.domain.variables
    return table.transform(Domain(features, outcome, table.domain.metas))


@cache
def _packed(name: str, target: str) -> Table:
    with np.load(Path(__file__).with_name(f"{name}.npz")) as packed:
        arrays = dict(packed)
    genes = [ContinuousVariable(column) for column in arrays["columns"].tolist()]
    for gene, description in zip(genes, arrays.get("descriptions", ()), strict=False):
        gene.attributes["description"] = str(description)
    labels = arrays["labels"].tolist()
    class_var = DiscreteVariable(target, sorted(set(labels) - {""}))
    classes = np.array([class_var.to_val(label) for label in labels], float)
    if "samples" not in arrays:
        return Table.from_numpy(Domain(genes, class_var), arrays["values"], classes)
    domain = Domain(genes, class_var, [StringVariable("sample")])
    names = np.array(arrays["samples"].tolist(), object)[:, None]
    table = Table.from_numpy(domain, arrays["values"], classes, names)
    if "batches" not in arrays:
        return table
    batches, codes = np.unique(arrays["batches"], return_inverse=True)
    return table.add_column(DiscreteVariable("batch", batches.tolist()), codes, to_metas=True)


def make_noise(
    rows: int = 100,
    columns: int = 1000,
    classes: int = 2,
    informative: int = 0,
    seed: int = 0,
    rows_per_patient: int = 1,
    imbalance: int = 1,
    numeric: bool = False,
) -> Table:
    """Make normal noise, with classes or numbers dealt at random.

    Parameters
    ----------
    rows : int, default=100
        The number of rows.
    columns : int, default=1000
        The number of features.
    classes : int, default=2
        The number of classes.
    informative : int, default=0
        In each of this many first columns, one class lies 1.5 standard deviations higher.
    seed : int, default=0
        The same seed gives the same table.
    rows_per_patient : int, default=1
        Above 1, a meta column names each row's patient, whose rows share a class and resemble
        each other.
    imbalance : int, default=1
        How many times as common the first class is as each other one.
    numeric : bool, default=False
        Whether the target is a number, which takes the place of `classes` and `imbalance`. Each
        informative column then rises by 0.75 for each of its standard deviations.

    Returns
    -------
    Orange.data.Table

    Examples
    --------
    >>> from orangecontrib.quorum import make_noise
    >>> len(make_noise(40, 10, rows_per_patient=4).domain["patient"].values)
    10
    """
    check_range("The number of classes", classes, 2, MAX_CLASSES)
    check_range("Rows per patient", rows_per_patient, 1, MAX_NOISE_ROWS)
    check_range("The imbalance", imbalance, 1, MAX_NOISE_ROWS)
    check_range("The number of columns", columns, 1, 1_000_000)
    most_rows = min(MAX_NOISE_ROWS, MAX_NOISE_CELLS // columns)
    check_range("The number of rows", rows, classes * rows_per_patient, most_rows)
    check_range("The number of informative columns", informative, 0, columns)
    random = np.random.default_rng(seed)
    patient_of = np.arange(rows) // rows_per_patient
    patients = patient_of[-1] + 1
    deck = np.r_[np.arange(classes), np.zeros(imbalance - 1, int)]
    labels = random.permutation(np.resize(deck, patients))[patient_of]
    values = random.standard_normal((patients, columns))
    metas, meta_values = [], None
    if rows_per_patient > 1:
        values = 0.8 * values[patient_of]
        values += 0.6 * random.standard_normal((rows, columns))
        metas = [DiscreteVariable("patient", [f"P{number + 1}" for number in range(patients)])]
        meta_values = patient_of[:, None].astype(float)
    if numeric:
        target, labels = ContinuousVariable("y"), random.standard_normal(patients)[patient_of]
        values[:, :informative] += 0.75 * labels[:, None]
    else:
        target = DiscreteVariable("class", [f"C{number + 1}" for number in range(classes)])
        values[:, :informative] += 1.5 * (labels[:, None] == np.arange(informative) % classes)
    features = [ContinuousVariable(f"x{number + 1}") for number in range(columns)]
    domain = Domain(features, target, metas)
    table = Table.from_numpy(domain, values, labels, meta_values)
    table.name = "noise"
    return table
