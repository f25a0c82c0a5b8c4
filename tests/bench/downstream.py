"""The Python package and the server, on ConceptNet.

downstream.py svd|serving
"""

import itertools
import json
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

# This comes before NumPy, to limit it to one thread.
from common import BUILD, DATA, ROOT, in_scratch_folder, show, timed

# isort: split
import numpy as np
import scipy.io
from peers import residual
from scipy.sparse.linalg import svds

sys.path += [str(BUILD / "python"), str(ROOT / "tests/e2e")]
import blendspace
from serving import serving as serve

CLIENTS = 16
SECONDS = 60


def svd():
    blendspace.build(DATA / "conceptnet4-en", "m.h5", classic=True, rank=2).export("m.mtx", "mtx")
    matrix = scipy.io.mmread("m.mtx").tocsr()
    single = matrix.astype(np.float32)
    solvers = {
        "blendspace.svd": lambda: blendspace.svd(matrix, 100),
        "svds": lambda: svds(matrix, 100),
        # ARPACK is given the square of this.
        "svds, float32 and as loose": lambda: svds(single, 100, tol=1e-2, random_state=1),
    }
    ours = None
    for name, solve in solvers.items():
        (u, values, vt), seconds = sorted((timed(solve) for _ in range(3)), key=lambda run: run[1])[
            1
        ]
        ours = ours or seconds
        show(name, seconds, ours, residual=residual(matrix, u, values, vt.T))


def resident_megabytes(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4096 / 1e6


def serving():
    models = [
        blendspace.build(DATA / "conceptnet4-en", name, rank=rank)
        for name, rank in (("m.h5", 200), ("next.h5", 190))
    ]
    words = np.random.default_rng(1).choice(models[1].to_gensim().index_to_key, 1000, replace=False)
    right = {word: [list(model.similar(word).label) for model in models] for word in words}
    ended = threading.Event()

    def keep_asking(server, client):
        connection, waits = server.connect(), []
        for word in itertools.cycle(words[client::CLIENTS]):
            start = time.perf_counter()
            connection.request("GET", "/v1/similar?" + urlencode({"arg": word}))
            answer = json.loads(connection.getresponse().read())
            waits.append(time.perf_counter() - start)
            assert [row["label"] for row in answer["results"]] in right[word], word
            if ended.is_set():
                connection.close()
                return waits

    with serve() as server, ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(keep_asking, server, client) for client in range(CLIENTS)]
        memory = []
        for tenth in range(10):
            time.sleep(SECONDS / 10)
            memory.append(round(resident_megabytes(server.process)))
            if tenth == 4:
                os.rename("next.h5", "m.h5")
        ended.set()
        waits = np.concatenate([client.result() for client in clients])
        assert server.request("/health")[1]["rank"] == 190
    median, slowest = np.percentile(waits, [50, 99]) * 1000
    print(
        f"{len(waits) / SECONDS:.0f} right answers a second; median {median:.1f} ms, slowest percent from {slowest:.1f} ms"
    )
    print("resident MB:", *memory)


if __name__ == "__main__":
    in_scratch_folder({"svd": svd, "serving": serving}[sys.argv[1]])
