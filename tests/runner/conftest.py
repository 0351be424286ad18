import pytest

from orangecontrib.quorum import make_noise


@pytest.fixture
def folder(tmp_path):
    """With two files of noise."""
    for seed, name in enumerate(("noise", "fresh")):
        make_noise(60, 40, seed=seed).save(str(tmp_path / f"{name}.tab"))
    return tmp_path
