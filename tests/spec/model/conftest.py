import shutil

import pytest

from tests.support import need


@pytest.fixture(autouse=True)
def _spin():
    need(shutil.which("spin") and shutil.which("gcc"), "spin or gcc is absent")
