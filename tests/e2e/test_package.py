import shutil
import subprocess
from pathlib import Path

from harness import BUILD, DOCUMENTS, ROOT, SENSE, labels_of, launcher, run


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
