"""A generated graph on several rank counts, beside the dry run's estimate.

scale.py ASSERTIONS CONCEPTS RANKS,... [--hub SHARE] [--padding BYTES] [BUILD OPTIONS...]
"""

import argparse
import subprocess

from common import BUILD, blendspace, build, in_scratch_folder, show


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


if __name__ == "__main__":
    in_scratch_folder(generated)
