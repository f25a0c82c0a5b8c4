import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import (
    BUILD,
    DOCUMENTS,
    ROOT,
    SENSE,
    ask,
    build,
    labels_of,
    launcher,
    random_triples,
    run,
    write,
)
from manual import blocks
from world import people


def call(*words):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_consumer_builds_against_the_installed_library():
    prefix = Path("prefix").resolve()
    call("cmake", "--install", BUILD, "--prefix", prefix)
    shutil.copy(ROOT / "tests/consumer/CMakeLists.txt.in", "CMakeLists.txt")
    shutil.copy(ROOT / "tests/consumer/main.cpp", ".")
    call("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", "out")
    printed = call("out/consumer", SENSE, DOCUMENTS).splitlines()
    questions = [["similar", "wren"], ["related", "kitchen"], ["analogy", "dog", "bark", "cat"]]
    answers = [labels_of(verb, "knowledge.h5", *words)[0] for verb, *words in questions]
    assert printed == [
        run("--version").stdout.split()[1],
        "svd",
        "12",
        "12",
        *answers,
        "swim",
        "d2",
        "1",
    ]


def test_the_manuals_program():
    shutil.copytree(ROOT / "jobs", "jobs")
    compile_with_mpi(Path(write("main.cpp", *blocks("docs/commands.md", "cpp"))).resolve())
    assert call("./consumer").split()[0] == labels_of("similar", "model.h5", "violin")[0]


def compile_with_mpi(name):
    source = ROOT / "tests/consumer" / name
    library = next(BUILD.rglob("libblendspace.so")).parent
    compiler = Path(launcher(2)[0]).with_name("mpicxx") if "/" in launcher(2)[0] else "mpicxx"
    call(
        compiler,
        "-std=c++17",
        *os.environ.get("CXXFLAGS", "").split(),
        source,
        f"-I{ROOT}/include",
        f"-L{library}",
        f"-Wl,-rpath,{library}",
        "-lblendspace",
        "-o",
        "consumer",
    )


def test_a_consumer_builds_on_parts_of_its_ranks():
    compile_with_mpi("halves.cpp")
    parts = {name: random_triples(seed, 900) for seed, name in enumerate(("a.tsv", "b.tsv"))}
    for name, triples in parts.items():
        write(name, triples)
    points, tested, weights = map(int, call(*launcher(3), "./consumer", *parts).split())
    assert (points, weights) == (3, 2)
    assert tested == len(Path("a.tsv.parts/test.tsv").read_text().splitlines()) > 0
    for name, ranks in zip(parts, (2, 1), strict=True):
        built, alone = ask("info", f"{name}.h5"), build(name, "-k", 4)
        assert built["ranks"] == ranks
        assert built["singular_values"] == pytest.approx(alone["singular_values"], rel=1e-5)
        updated = ask("info", f"{name}.both.h5")
        assert updated["sources"][0]["assertions"] == sum(map(len, parts.values()))


def test_a_consumer_with_messages_of_its_own():
    compile_with_mpi("with_mpi.cpp")
    triples = random_triples(1, 3000)
    write("a.tsv", triples)
    printed = subprocess.run(
        [*launcher(2), "./consumer", "a.tsv"], capture_output=True, text=True, timeout=60
    )
    assert printed.returncode == 0, printed.stderr
    assert ask("info", "m.h5")["sources"][0]["assertions"] == len(triples)
    assert "taken as 'c1'" in printed.stderr


def test_the_debian_package_runs_the_main_job():
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    (package,) = Path().glob("*.deb")
    assert "openmpi-bin" in call("dpkg-deb", "-f", package, "Depends")
    call("dpkg-deb", "-x", package, "root")
    program = "root/usr/bin/blendspace"
    call(
        *launcher(2),
        program,
        "build",
        "root/usr/share/blendspace/jobs/samples/common-sense.tsv",
        "-k",
        12,
        "-o",
        "m.h5",
    )
    assert call(program, "similar", "m.h5", "wren").startswith("robin")
    assert ".SS predict" in Path("root/usr/share/man/man1/blendspace.1").read_text()
    complete = '. root/usr/share/bash-completion/completions/blendspace; COMP_WORDS=(blendspace build); _blendspace blendspace p --method; echo "${COMPREPLY[@]}"'
    assert call("bash", "-c", complete) == "pca plsa\n"


def test_a_consumer_learns_and_gets_a_confidence():
    library = next(BUILD.rglob("libblendspace.so")).parent
    flags = [*os.environ.get("CXXFLAGS", "").split(), f"-I{ROOT}/include", f"-Wl,-rpath,{library}"]
    source = ROOT / "tests/consumer/learning.cpp"
    call("c++", "-std=c++17", *flags, source, f"-L{library}", "-lblendspace", "-o", "consumer")
    confidence, refusal = call("./consumer", write("a.tsv", people())).splitlines()
    (expected,) = ask("predict", "learned.h5", "p1", "MarriedTo", "p0")["results"]
    assert abs(float(confidence) - expected["confidence"]) < 1e-5 and "learn" in refusal


def test_cmake_names_every_library_that_is_old_or_missing_and_goes_on_once_they_are_there():
    Path("SLEPc.pc").write_text("Name: SLEPc\nDescription: old\nVersion: 3.15.2\nLibs: -lslepc\n")
    line = ["cmake", "-S", ROOT, "-B", "out", "-DBLENDSPACE_TESTS=OFF", "-DBLENDSPACE_PYTHON=OFF"]
    done = subprocess.run(
        [*line, "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON"],
        env=os.environ | {"PKG_CONFIG_PATH": os.getcwd()},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode != 0 and done.stderr.count("CMake Error") == 1
    assert "SLEPc 3.15.2 is too old: 3.18 or later is needed" in done.stderr
    assert "fmt is missing (Debian: libfmt-dev)" in done.stderr
    call(*line, "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=OFF")
