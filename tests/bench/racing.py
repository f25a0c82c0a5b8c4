"""The default build beside that of a release, whose program is RELEASE. A dash leaves that out.

racing.py build RELEASE two|three|genes|ASSERTIONS RANKS,... [BUILD OPTIONS...]
racing.py hosts RELEASE two|genes RANKS,RANKS,... [RATE]

A number of assertions stands for a generated graph, with a concept for every 17. `hosts` builds
at k = 100 in network namespaces, with so many ranks on each, and counts the bytes on their
cables. RATE is as `tc` takes it, such as 1gbit.
"""

import json
import subprocess
import sys
from pathlib import Path

from common import BLENDS, BUILD, DATA, ROOT, blendspace, in_scratch_folder, show, timed

sys.path.append(str(ROOT / "tests/e2e"))
import cluster


def programs(release):
    return {"now": BUILD / "blendspace"} | ({} if release == "-" else {"release": release})


def timed_build(launch, program, options):
    Path("m.h5").unlink(missing_ok=True)
    line = [*launch, program, "build", *options, "-o", "m.h5", "--json", "-q"]
    printed, seconds = timed(lambda: subprocess.check_output(list(map(str, line))))
    return json.loads(printed), seconds


def report(name, info, seconds, ours, **figures):
    memory = max(phase["peak_memory"] for phase in info["phases"])
    figures |= {"residual": info["max_residual"], "last_value": info["singular_values"][-1]}
    show(name, seconds, ours, memory, **figures)
    print("   ", ", ".join(f"{phase['name']} {phase['seconds']:.2f}" for phase in info["phases"]))


def sources_of(name):
    if name in BLENDS:
        return [DATA / source for source in BLENDS[name]]
    if name == "genes":
        return [DATA / "human-genes/triples.tsv.gz"]
    count = float(name)
    subprocess.run(
        [BUILD / "tests/bench/generate", "graph", str(count), str(count / 17)], check=True
    )
    return ["graph"]


def build(release, name, rank_counts, *options):
    options = [*sources_of(name), *options]
    ours = None
    for ranks in rank_counts.split(","):
        launch = ["mpirun", "--oversubscribe", "-n", ranks] if ranks != "1" else []
        # A short build is at the mercy of the machine's other users, so those take turns.
        runs = {label: [] for label in programs(release)}
        quality = {}
        for _ in range(5 if name in (*BLENDS, "genes") else 1):
            for label, program in programs(release).items():
                runs[label].append(timed_build(launch, program, options))
                if name in BLENDS:
                    men = ["--similarity", DATA / "gold/men3000.tsv", "--ranking", "cosine"]
                    quality[label] = {"MEN": blendspace("evaluate", "m.h5", *men)["spearman"]}
        for label, timings in runs.items():
            info, seconds = sorted(timings, key=lambda run: run[1])[len(timings) // 2]
            ours = ours or seconds
            report(f"{label}, {ranks} ranks", info, seconds, ours, **quality.get(label, {}))
            factoring = sorted(run["seconds"]["factor"] for run, _ in timings)
            print("    whole:", *(f"{s:.1f}" for s in sorted(s for _, s in timings)), end="; ")
            print("factoring:", *(f"{s:.2f}" for s in factoring))


def hosts(release, name, layout, rate=None):
    ours = None
    for label, program in programs(release).items():
        with cluster.hosts(layout.split(","), rate) as (launch, bytes_sent):
            info, seconds = timed_build(launch, program, [*sources_of(name), "-k", 100])
            ours = ours or seconds
            report(f"{label}, {layout} ranks", info, seconds, ours, GB=bytes_sent() / 1e9)
        if label == "now":
            sent = [f"{p['name']} {p['bytes_between_nodes'] / 1e6:.0f}" for p in info["phases"]]
            print("    MB of rows and cells between nodes:", ", ".join(sent))


if __name__ == "__main__":
    in_scratch_folder(lambda: {"build": build, "hosts": hosts}[sys.argv[1]](*sys.argv[2:]))
