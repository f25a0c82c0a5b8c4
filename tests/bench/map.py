"""How many of a concept's ten nearest dots on the report's map are among its ten nearest concepts."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from common import BUILD, DATA, ROOT, in_scratch_folder
from scipy.spatial.distance import cdist

sys.path.append(str(ROOT / "tests/e2e"))
from harness import Stored

# The proportions of the drawing.
DRAWING = (1120, 740)


def ten_nearest(distances, own):
    distances[np.arange(len(own)), own] = np.inf
    return np.argpartition(distances, 10)[:, :10]


def main():
    program = BUILD / "blendspace"
    subprocess.run([program, "build", DATA / "conceptnet4-en", "-o", "m.h5", "-q"], check=True)
    subprocess.run([program, "report", "m.h5", "-o", "page.html", "-q"], check=True)
    drawn = json.loads(
        re.search('application/json">(.*?)</script>', Path("page.html").read_text())[1]
    )["map"]
    points = drawn["points"]
    places = np.array([(p["x"], p["y"]) for p in points], float)
    places *= DRAWING / np.ptp(places, axis=0)
    model = Stored()
    row_of = {label: row for row, label in enumerate(model.rows)}
    rows = np.array([row_of[p["label"]] for p in points])
    dots = rows[ten_nearest(cdist(places, places), range(len(rows)))]
    vectors = model.u * model.values
    vectors /= np.maximum(1e-12, np.linalg.norm(vectors, axis=1, keepdims=True))
    asked = "\n".join(p["label"] for p in points).encode()
    lines = subprocess.check_output(
        [program, "similar", "m.h5", "--batch", "-", "--json"], input=asked
    )
    answers = [json.loads(line)["results"] for line in lines.splitlines()]
    nearest = {
        "by the cosine, among those on the map": rows[
            ten_nearest(-vectors[rows] @ vectors[rows].T, range(len(rows)))
        ],
        "by the cosine, among all": ten_nearest(-vectors[rows] @ vectors.T, rows),
        "by similar, among all": [[row_of[row["label"]] for row in each] for each in answers],
    }
    for name, lists in nearest.items():
        share = np.mean([np.isin(a, b).mean() for a, b in zip(dots, lists, strict=True)])
        print(f"  {name}: {share:.3f}; {np.isin(lists, rows).mean():.3f} of those are on the map")


if __name__ == "__main__":
    in_scratch_folder(main)
