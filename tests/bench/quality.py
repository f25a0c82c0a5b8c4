"""Quality on public data, with the defaults unless a case says otherwise.

quality.py [CASE...]
"""

import sys
from pathlib import Path

from common import DATA, ROOT, blendspace, build, in_scratch_folder

TEXT = DATA / "text"
CN, WN = f"cn={DATA}/conceptnet4-en", f"wn={DATA}/wordnet-lemmas"
WORDS = [
    ["--similarity", DATA / "gold/men3000.tsv", "--ranking", "cosine"],
    ["--similarity", DATA / "gold/simlex999.tsv", "--ranking", "cosine"],
    ["--ratings", DATA / "gold/rated-unseen.tsv"],
]


def graph(name, *options):
    folder = DATA / name
    if name == "conceptnet100k":
        measure = ["--labelled", folder / "test.tsv", "--dev", folder / "dev.tsv"]
    else:
        measure = ["--links", folder / "test.tsv.gz", "--known", folder / "valid.tsv.gz"]
    return [folder / "train.tsv.gz", *options], [measure]


def bridged(left, right, links, *options):
    sources = [f"a={DATA / left}", f"b={DATA / right}", "--bridge", f"a:b={DATA / links}-train.tsv"]
    return [*sources, *options], [["--translations", f"{DATA / links}-test.tsv"]]


def corpus(name, rankings, *options):
    judged = ["--queries", TEXT / name / "queries.tsv", "--qrels", TEXT / name / "qrels.txt"]
    return [TEXT / name / "docs.jsonl.gz", *options], [[*judged, "--ranking", r] for r in rankings]


def categories(name, levels, *options):
    test = ["--categories", TEXT / name / "test.jsonl.gz"]
    first_alone = [["--first-label", *test, "--level", level] for level in levels]
    other = TEXT / ("reuters" if name == "planetmath" else "planetmath") / "test.jsonl.gz"
    return [TEXT / name / "train.jsonl.gz", *options, "-k", 10], [
        *first_alone,
        test,
        ["--categories", other],
    ]


def reuters_topics():
    build(TEXT / "reuters/train.jsonl.gz", "--method", "lda", "-k", 30)
    for ranking in ("relevance", "probability"):
        topics = blendspace("axes", "m.h5", "--ranking", ranking)["results"]
        said = sum(word["label"] == "said" for topic in topics for word in topic["words"])
        coherence = sum(topic["coherence"] for topic in topics) / len(topics)
        print(f"  {ranking}: 'said' in {said}, coherence {coherence:.3f}", flush=True)


JAPANESE = ("conceptnet4-en", "conceptnet4-ja", "bridges/en-ja")
DBPEDIA = ("dbp15k/en.tsv.gz", "dbp15k/fr.tsv.gz", "dbp15k/links")
TRANSPOSED = ("--classic", "--bridge-layout", "transposed")
CASES = {
    "classic": ([CN, "--classic", "-k", 100], WORDS),
    "conceptnet": ([CN], WORDS),
    "ja": bridged(*JAPANESE),
    "dbp15k": bridged(*DBPEDIA),
    "ja-transposed": bridged(*JAPANESE, *TRANSPOSED),
    "dbp15k-transposed": bridged(*DBPEDIA, *TRANSPOSED),
    "planetmath": categories(
        "planetmath", (1, 2, 3), "--ontology", TEXT / "planetmath/ontology.tsv"
    ),
    "reuters": categories("reuters", (1,)),
    "scifact": (
        [TEXT / "scifact/corpus.jsonl.gz"],
        [
            [
                "--queries",
                TEXT / "scifact/queries.jsonl",
                "--qrels",
                TEXT / f"scifact/qrels/{part}.tsv",
                "--ranking",
                ranking,
            ]
            for part in ("train", "test")
            for ranking in ("keyword", "latent", "mixed")
        ],
    ),
}
for balance in ("sigma1", "energy", "spectrum"):
    CASES[balance] = ([CN, WN, "--classic", "-k", 100, "--balance", balance], WORDS[:2])
for padding in (0, 1):
    CASES[f"ja-cmf-padding-{padding}"] = bridged(
        *JAPANESE, *TRANSPOSED, "--method", "cmf", "--padding", padding, "--iterations", 5
    )
for name in ("fb15k-237", "wn18rr", "conceptnet100k"):
    CASES[name] = graph(name)
    CASES[f"{name}-cmf"] = graph(name, "--recipe", ROOT / f"jobs/{name}.toml")
for name in ("med", "cranfield", "cacm"):
    CASES[name] = corpus(name, ("keyword", "latent", "mixed"))
    CASES[f"{name}-100"] = corpus(name, ("latent",), "-k", 100)
    CASES[f"{name}-plsa"] = corpus(name, ("mixed",), "--method", "plsa", "-k", 100)
    CASES[f"{name}-conceptnet"] = corpus(name, ("mixed",), CN)


def main():
    for case in sys.argv[1:] or [*CASES, "reuters-topics"]:
        if case == "reuters-topics":
            reuters_topics()
            continue
        options, measures = CASES[case]
        print(f"{case}: built in {build(*options)['wall']:.0f} s")
        for measure in measures:
            figures = blendspace("evaluate", "m.h5", *measure)
            shown = " ".join(
                f"{key} {value:.4g}"
                for key, value in figures.items()
                if key not in ("memory", "warnings")
            )
            print(f"  {Path(str(measure[-1])).name}: {shown}", flush=True)


if __name__ == "__main__":
    in_scratch_folder(main)
