import os
import tempfile

import pytest

# Before Qt or Orange is imported: no window, and none of the user's settings.
_home = tempfile.TemporaryDirectory(prefix="quorum-tests-", ignore_cleanup_errors=True)
os.environ["QT_QPA_PLATFORM"] = "offscreen"
for _name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
    os.environ[_name] = _home.name


@pytest.fixture(autouse=True, scope="session")
def _locked_tables():
    """Writing to an input Table raises."""
    from Orange.data import Table

    Table.LOCKING = True


@pytest.fixture
def iris():
    from Orange.data import Table

    return Table("iris")


@pytest.fixture
def canvas():
    from tools.canvas import Canvas

    with Canvas() as empty:
        yield empty
