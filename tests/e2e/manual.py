"""Runs the `console` blocks of the manual, and compares what they print with what the page shows.

manual.py [PAGE...] writes what they print into the pages.

A page's blocks run in order, in one shell's folder, with standard output on a terminal. A shown
line of three dots stands for any number of lines, and a block that has one is never rewritten.
"""

import contextlib
import math
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import tty
from pathlib import Path

from harness import BUILD, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```console\n(.*?)^```", re.S | re.M)
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)")
GAP = "..."


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


def steps(page):
    """Each command, with what the page shows below it."""
    return [step for block in blocks(page, "console") for step in STEP.findall(block)]


@contextlib.contextmanager
def shell():
    """Gives a function that runs a command in a copy of the checkout, and returns what it printed."""
    shutil.copytree(ROOT / "jobs", "jobs")
    Path("build").symlink_to(BUILD)
    mpi = Path(os.environ.get("BLENDSPACE_MPIRUN", "/usr/bin/mpirun").split()[0]).parent
    environment = os.environ | {
        "PATH": f"{BUILD}:{mpi}:{os.environ['PATH']}",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    }
    reader, terminal = pty.openpty()
    tty.setraw(terminal)
    with (
        tempfile.NamedTemporaryFile() as errors,
        subprocess.Popen(
            ["bash"],
            stdin=subprocess.PIPE,
            stdout=terminal,
            stderr=errors,
            env=environment,
            text=True,
            start_new_session=True,
        ) as process,
    ):

        def run(command):
            process.stdin.write(f"{{ {command}\n}} </dev/null; printf '\\0%s\\0' $?\n")
            process.stdin.flush()
            printed = b""
            while printed.count(b"\0") < 2:
                printed += os.read(reader, 1 << 16)
            before, status, after = printed.decode().split("\0")
            assert status == "0", f"{command}\n{Path(errors.name).read_text()[-2000:]}"
            return "".join(line.rstrip() + "\n" for line in (before + after).splitlines())

        os.close(terminal)
        try:
            yield run
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            os.close(reader)


def lines_agree(shown, printed):
    """Numbers may differ by what another processor's rounding can grow to."""
    parts = [NUMBER.split(" ".join(line.split())) for line in (shown, printed)]
    return len(parts[0]) == len(parts[1]) and all(
        math.isclose(float(a), float(b), rel_tol=0.03, abs_tol=0.01)
        if i % 2 and not a.isdigit()
        else a == b
        for i, (a, b) in enumerate(zip(*parts, strict=True))
    )


def agrees(shown, printed):
    """Takes lists of lines."""
    if not shown:
        return not printed
    if shown[0] == GAP:
        return any(agrees(shown[1:], printed[skipped:]) for skipped in range(len(printed) + 1))
    return bool(printed) and lines_agree(shown[0], printed[0]) and agrees(shown[1:], printed[1:])


def rewrite(page):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), shell() as run:

        def fresh(step):
            command, shown = step.groups()
            printed = run(command)
            if GAP in shown.splitlines() and not agrees(shown.splitlines(), printed.splitlines()):
                print(f"{page.name}: mend by hand what `{command}` shows:\n{printed}")
            return step[0] if GAP in shown.splitlines() else f"$ {command}\n{printed}"

        page.write_text(
            BLOCK.sub(lambda block: f"```console\n{STEP.sub(fresh, block[1])}```", page.read_text())
        )


if __name__ == "__main__":
    for each in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        rewrite(each)
