import os
import sys

import pytest
from harness import BUILD

sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = sys.path[0]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
