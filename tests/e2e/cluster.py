"""A real Slurm, and hosts joined by a virtual cable, all inside network namespaces of their own."""

import contextlib
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest


def call(line):
    subprocess.run(line.split(), check=True, capture_output=True, timeout=60)


@contextlib.contextmanager
def namespace(suffix):
    name = f"blendspace{os.getpid()}{suffix}"
    if (
        not shutil.which("ip")
        or subprocess.run(["ip", "netns", "add", name], capture_output=True).returncode
    ):
        pytest.skip("network namespaces are not permitted")
    try:
        call(f"ip -n {name} link set lo up")
        yield name
    finally:
        call(f"ip netns del {name}")


def connect(first, second):
    """Gives them the addresses 10.77.0.1 and 10.77.0.2."""
    call(f"ip -n {first} link add v1 type veth peer name v2 netns {second}")
    for i, name in enumerate((first, second), 1):
        call(f"ip -n {name} addr add 10.77.0.{i}/24 dev v{i}")
        call(f"ip -n {name} link set v{i} up")


def plug_in(host, number, switch, rate):
    """Gives it the address 10.77.0.NUMBER."""
    call(f"ip -n {host} link add cable type veth peer name port{number} netns {switch}")
    call(f"ip -n {host} addr add 10.77.0.{number}/24 dev cable")
    call(f"ip -n {host} link set cable up")
    call(f"ip -n {switch} link set port{number} master switch up")
    if rate:
        call(f"tc -n {host} qdisc replace dev cable root tbf rate {rate} burst 256kb latency 50ms")


@contextlib.contextmanager
def hosts(ranks_on_each, rate=None):
    """Yields the words that launch so many ranks on each, and a function giving all bytes sent."""
    with contextlib.ExitStack() as stack:
        switch = stack.enter_context(namespace("h0"))
        call(f"ip -n {switch} link add switch up type bridge")
        names = [stack.enter_context(namespace(f"h{i + 1}")) for i in range(len(ranks_on_each))]
        for number, name in enumerate(names, 1):
            plug_in(name, number, switch, rate)
        agent = Path("agent").resolve()
        agent.write_text(
            "#!/bin/sh\nnumber=${1#host}\nshift\n"
            f'exec ip netns exec {switch[:-1]}$number unshare --uts sh -c "hostname host$number; $*"\n'
        )
        agent.chmod(0o755)
        settings = {
            "plm_rsh_agent": agent,
            "plm_rsh_no_tree_spawn": 1,
            "pml": "ob1",
            "btl": "self,vader,tcp",
            "mpi_yield_when_idle": 1,
            "btl_tcp_if_include": "10.77.0.0/24",
            "oob_tcp_if_include": "10.77.0.0/24",
        }
        # The agent needs no address, and Open MPI 5 cannot map ranks to hosts that are named by one.
        slots = ",".join(f"host{i}:{ranks}" for i, ranks in enumerate(ranks_on_each, 1))
        words = f"ip netns exec {names[0]} unshare --uts sh -c".split()
        words += ['hostname host1; exec "$@"', "sh", "mpirun", "--host", slots, "--bind-to", "none"]

        def bytes_sent():
            counter = "ip netns exec {} cat /sys/class/net/cable/statistics/tx_bytes"
            return sum(int(subprocess.check_output(counter.format(name).split())) for name in names)

        yield (
            words + [str(word) for pair in settings.items() for word in ("--mca", *pair)],
            bytes_sent,
        )


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)


def slurm_settings(folder):
    host = socket.gethostname().split(".")[0]
    return f"""ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
ReturnToService=2
KillOnBadExit=1
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=4000
PartitionName=test Nodes=ALL Default=YES State=UP
"""


@contextlib.contextmanager
def slurm(folder):
    """Yields a function that runs a command beside the daemons, and returns what it prints."""
    if not shutil.which("slurmctld"):
        pytest.skip("Slurm is not installed")
    with namespace("s") as name, namespace("t") as other, contextlib.ExitStack() as daemons:
        connect(name, other)
        (folder / "slurm.conf").write_text(slurm_settings(folder))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\nCgroupAutomount=no\n")
        inside = ["ip", "netns", "exec", name, "env", f"SLURM_CONF={folder}/slurm.conf"]

        def start(line):
            daemon = daemons.enter_context(subprocess.Popen([*inside, *line.split()]))
            daemons.callback(daemon.terminate)

        def run(*words):
            return subprocess.run(
                [*inside, *map(str, words)], stdout=subprocess.PIPE, text=True, timeout=60
            ).stdout.strip()

        call(f"mungekey -c -k {folder}/key")
        start(
            f"munged -F -f --key-file={folder}/key --socket={folder}/munge.sock --pid-file={folder}/munged.pid --seed-file={folder}/seed"
        )
        wait_for((folder / "munge.sock").exists)
        start("slurmctld -D")
        start("slurmd -D")
        daemons.callback(run, "scancel", "--partition=test")
        wait_for(lambda: run("sinfo", "-h", "-o", "%t") == "idle", 60)
        yield run
