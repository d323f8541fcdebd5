"""Settings for `pytest --nbval notebooks`."""

import os

from tools.chapters import missing_data
from tools.needs_data import skip_if_missing

collect_ignore = ["exercises"]
os.environ.update(BKBOOK_OFFLINE="1", BKBOOK_PROGRESS="0")
os.environ.pop("MPLBACKEND", None)  # or the kernel would show no figures


def pytest_runtest_setup(item):
    skip_if_missing(missing_data(item.path))
