"""A generated graph on several rank counts, beside the dry run's estimate.

scale.py ASSERTIONS CONCEPTS RANKS,... [--hub SHARE] [--padding BYTES] [BUILD OPTIONS...]
scale.py tcp
"""

import argparse
import json
import subprocess
import sys

from common import BLENDS, BUILD, DATA, ROOT, blendspace, build, in_scratch_folder, show


def generated():
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("assertions", "concepts", "ranks"):
        parser.add_argument(name)
    parser.add_argument("--hub", default="0")
    parser.add_argument("--padding", default="0")
    given, options = parser.parse_known_args()
    subprocess.run(
        [
            BUILD / "tests/bench/generate",
            "graph",
            given.assertions,
            given.concepts,
            "1",
            given.hub,
            given.padding,
        ],
        check=True,
    )
    for ranks in map(int, given.ranks.split(",")):
        plan = blendspace("build", "graph", *options, "--dry-run", ranks=ranks)
        info = build("graph", *options, ranks=ranks)
        show(
            f"{ranks} ranks",
            info["wall"],
            info["wall"],
            info["memory"],
            residual=info["max_residual"],
            estimate=plan["memory_per_rank"] / info["memory"],
        )
        print(
            {key: (plan[key], info[key]) for key in ("rows", "columns", "nonzeros")},
            info["iterations"],
            "iterations",
        )
        for phase in info["phases"]:
            print(
                "  {name:<9}{seconds:8.1f} s {peak_memory:>15,} B, sent {bytes_sent:,} B, {reductions} reductions".format(
                    **phase
                ),
                flush=True,
            )


def tcp():
    sys.path.append(str(ROOT / "tests/e2e"))
    from cluster import two_hosts

    options = [*(DATA / source for source in BLENDS["two"]), "--classic", "-k", "100"]
    shared = sum(build(*options, ranks=2)["seconds"].values())
    show("shared memory", shared, shared)
    for rate in (None, "1gbit"):
        with two_hosts(rate) as (launch, bytes_sent):
            info = json.loads(
                subprocess.check_output(
                    [*launch, BUILD / "blendspace", "build", *options, "-o", "m.h5", "--json", "-q"]
                )
            )
            show(
                f"TCP, {rate or 'unlimited'}",
                sum(info["seconds"].values()),
                shared,
                sum_of_values=sum(info["singular_values"]),
                gigabytes_each_way=bytes_sent() / 1e9,
            )


if __name__ == "__main__":
    in_scratch_folder(tcp if sys.argv[1:] == ["tcp"] else generated)
