"""The same model however the ranks lie on nodes, and what crosses between those."""

import subprocess
from pathlib import Path

import pytest
from cluster import hosts
from harness import DOCUMENTS, PROGRAM, Stored, ask, build, generate, random_triples, refused, write
from numpy.testing import assert_allclose


def assert_same_model(path, expected):
    ours, theirs = Stored(path), Stored(expected)
    assert (ours.rows, ours.columns) == (theirs.rows, theirs.columns)
    assert_allclose(ours.values, theirs.values, rtol=1e-5)
    assert_allclose(ours.product(), theirs.product(), atol=1e-4)


def blend():
    sources = [
        write(f"{name}.tsv", random_triples(seed, 4000, 700)) for seed, name in enumerate("ab")
    ]
    return [*sources, "-k", "20"]


@pytest.mark.parametrize(("ranks", "per_node"), [(7, 3), (16, 5), (64, 64)])
def test_many_ranks_and_uneven_nodes(ranks, per_node, monkeypatch):
    build(*blend(), output="alone.h5")
    monkeypatch.setenv("BLENDSPACE_RANKS_PER_NODE", str(per_node))
    build(*blend(), ranks=ranks)
    assert_same_model("m.h5", "alone.h5")


@pytest.mark.parametrize("method", ["pca", "cmf", "plsa", "lda"])
def test_every_method_on_uneven_nodes(method, monkeypatch):
    options = [DOCUMENTS, "--method", method, "-k", 3]
    build(*options, ranks=3, output="one-node.h5")
    monkeypatch.setenv("BLENDSPACE_RANKS_PER_NODE", "2")
    build(*options, ranks=3)
    assert_same_model("m.h5", "one-node.h5")


def test_a_node_size_that_is_no_count(monkeypatch):
    monkeypatch.setenv("BLENDSPACE_RANKS_PER_NODE", "many")
    assert "BLENDSPACE_RANKS_PER_NODE" in refused("build", *blend(), "-o", "m.h5", ranks=2, code=2)


def test_more_ranks_on_a_host_put_no_more_on_its_cable():
    options = [generate("graph", 100000, 12000), "-k", "20", "--balance", "none"]
    alone = build(*options, output="alone.h5")["singular_values"]

    def sent(layout, *more):
        with hosts(layout) as (launch, bytes_sent):
            line = [*launch, PROGRAM, "build", *options, *more, "-o", "m.h5"]
            subprocess.run(line, check=True, timeout=600)
            assert_allclose(ask("info", "m.h5")["singular_values"], alone, rtol=1e-5)
            return bytes_sent()

    dealt = sent([1, 1])
    assert 10**6 < sent([3, 2]) < 1.2 * dealt
    assert dealt < 0.8 * sent([1, 1], "--petsc=-svd_block_deal never")


WATCHING_OPEN = """
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int MPI_File_open(MPI_Comm comm, const char* name, int mode, MPI_Info hints, MPI_File* file) {
  char stripes[32] = "none";
  int rank = 0, found = 0;
  MPI_Comm_rank(comm, &rank);
  if (hints != MPI_INFO_NULL) MPI_Info_get(hints, "striping_factor", 31, stripes, &found);
  if (rank == 0 && (mode & MPI_MODE_CREATE)) {
    FILE* log = fopen("opened.txt", "w");
    fprintf(log, "%s %s", access(name, F_OK) == 0 ? "old" : "new", stripes);
    fclose(log);
  }
  MPI_Barrier(comm);
  return PMPI_File_open(comm, name, mode, hints, file);
}
"""


@pytest.mark.parametrize("ranks", [1, 2])
def test_mpi_makes_a_striped_file_itself(ranks, monkeypatch):
    compiler = ["mpicc", "-shared", "-fPIC", write("watch.c", WATCHING_OPEN), "-o", "watch.so"]
    subprocess.run(compiler, check=True)
    build(*blend(), output="plain.h5")
    monkeypatch.setenv("BLENDSPACE_STRIPES", "12")
    monkeypatch.setenv("LD_PRELOAD", str(Path("watch.so").resolve()))
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0:verify_asan_link_order=0")
    build(*blend(), ranks=ranks)
    assert Path("opened.txt").read_text() == "new 12"
    assert_same_model("m.h5", "plain.h5")
    assert not list(Path().glob("*partial*"))
