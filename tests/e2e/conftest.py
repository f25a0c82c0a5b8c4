import os
import sys

import pytest
from harness import BUILD, ROOT

sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = sys.path[0]
# cmake/install-packages.sh unpacks it there.
sys.path.insert(1, str(ROOT / "build-gensim/usr/lib/python3/dist-packages"))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
