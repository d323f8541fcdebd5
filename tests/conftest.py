import os

import matplotlib
import pytest

import bkbook as bk
from tools.needs_data import skip_if_missing

os.environ.update(BKBOOK_OFFLINE="1", BKBOOK_PROGRESS="0")
matplotlib.use("agg")


@pytest.fixture(scope="session")
def need():
    """`need("arxiv")` skips the test unless those data folders are complete."""
    return lambda *folders: skip_if_missing(bk.datasets.missing(*folders))


@pytest.fixture(scope="session")
def docs():
    return bk.datasets.load("scipy-docs")
