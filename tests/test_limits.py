"""Past a limit, a job is refused before it takes memory or time."""

import subprocess
import sys

import pytest

from orangecontrib.quorum import CommitteeLearner, classify, make_noise

pytest.importorskip("resource", reason="caps need a POSIX system")

SCRIPT = """
import resource
import sys
import numpy as np
from Orange.classification import KNNLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from orangecontrib.quorum import *

rows = 100_000
ids, codes = DiscreteVariable("id", list(map(str, range(rows)))), np.arange(rows) * 1.0
by_id = Table.from_numpy(Domain([ContinuousVariable("x")], ids), codes[:, None], codes)
two_classes = DiscreteVariable("y", ["a", "b"])
with_id = Table.from_numpy(Domain([ids], two_classes), codes[:, None], codes % 2)
tall, wide = make_noise(rows, 2, classes=100), make_noise(1000, 1000)
towns = [DiscreteVariable(f"town {n}", list(map(str, range(1000)))) for n in range(10)]
values = np.random.default_rng(0).integers(1000, size=(rows, 10)) * 1.0
many = Table.from_numpy(Domain(towns, two_classes), values, values[:, 0] % 2)
kinds = np.r_[np.arange(1000) % 200, np.zeros(9000)]
many_kinds = Domain(tall.domain.attributes, DiscreteVariable("kind", ids.values[:200]))
lopsided = Table.from_numpy(many_kinds, tall.X[:10_000], kinds)
model = CommitteeLearner(max_iter=1)(tall[:2000])

if sys.platform == "linux":
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, resource.RLIM_INFINITY))
spent = int(resource.getrusage(resource.RUSAGE_SELF).ru_utime)
resource.setrlimit(resource.RLIMIT_CPU, (spent + 30, resource.RLIM_INFINITY))
for job in (
    lambda: CommitteeLearner()(by_id),
    lambda: SelectFeatures()(by_id),
    lambda: PreprocessInCV(KNNLearner())(by_id),
    lambda: cross_validate(KNNLearner(), by_id),
    lambda: check_leakage(KNNLearner(), None, by_id),
    lambda: confusion_matrix(by_id, "id", "id"),
    lambda: CommitteeLearner()(with_id),
    lambda: cross_validate(KNNLearner(), many),
    lambda: CommitteeLearner(5000)(tall),
    lambda: CommitteeLearner(1000, 1000)(wide),
    lambda: classify(model, tall),
    lambda: cross_validate(CommitteeLearner(), tall),
    lambda: cross_validate(KNNLearner(), tall, folds=None),
    lambda: check_leakage(KNNLearner(), None, wide, 10**6),
    lambda: make_noise(10**6, 10**6),
    lambda: make_noise(99_000_000, 1),
    lambda: cross_validate(PreprocessInCV(KNNLearner(), [BalanceClasses()]), lopsided),
):
    try:
        job()
        print("accepted")
    except InputError as error:
        print(error)
assert (CommitteeLearner(3, max_iter=30, groups=False)(many)(many) == many.Y).all()
"""


def test_every_limit_refuses_under_a_cap_on_memory_and_time():
    output = subprocess.check_output([sys.executable, "-X", "utf8", "-c", SCRIPT], encoding="utf-8")
    messages = output.splitlines()
    assert len(messages) == 17
    assert all("limit" in message or "must be from" in message for message in messages), messages
    assert all("'id'" in message for message in messages[:7])


def test_the_most_classes_allowed_still_work():
    data = make_noise(600, 4, classes=200)
    assert (
        len(classify(CommitteeLearner(3, max_iter=3)(data), data).domain.metas) == 4 + 200 + 3 * 200
    )
