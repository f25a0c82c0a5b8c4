"""What text, numbers and given assertions bring to prediction, with the defaults, on two ranks.

text_and_numbers.py glosses [--valid]       WN18RR without its glosses, with them, and with them shuffled
text_and_numbers.py ontology                the same for the Gene Ontology, whose terms have only names
text_and_numbers.py freebase                FB15k-237 with names, with numbers, and with both
text_and_numbers.py conceptnet              conceptnet4-links with the glosses of Debian's wordnet-base
text_and_numbers.py family                  a generated family tree with 2% wrong parents, and years of birth
text_and_numbers.py ilpc [--valid]          a whole new graph, asked with --given
text_and_numbers.py cold RELEASE            --given against `update`, on a cold split of FB15k-237
text_and_numbers.py genes [SEED]            genes whose disease links are all hidden, against counting
text_and_numbers.py analogies SET RELEASE [--valid]   analogies made from pairs of held-out assertions
text_and_numbers.py growth                  ten times the descriptions

RELEASE is the path of an earlier release's program, or - to leave it out. --valid measures on the
validation part, which is how constants are chosen.
"""

import collections
import gzip
import json
import random
import subprocess
import sys
from pathlib import Path

from common import BUILD, DATA, blendspace, in_scratch_folder, timed

from learning import learn, part

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))
import families  # noqa: E402

GENES = DATA / "human-genes/triples.tsv.gz"


def rows_of(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt") as file:
        return [line.rstrip("\n").split("\t") for line in file]


def write(path, rows):
    Path(path).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def show_mrr(title, test, *words, model="m.h5"):
    found = blendspace("evaluate", model, "--links", test, *words)
    print(f"{title}: MRR {found['mrr']:.4f}, Hits@10 {found['hits10']:.4f}", flush=True)
    return found


def learn_and_test(title, folder, *words, on_valid=False):
    train, valid, test = (
        next(folder.glob(f"{which}.tsv*")) for which in ("train", "valid", "test")
    )
    learn(train, *words, *([] if on_valid else ["--validation", valid]))
    show_mrr(title, *([valid] if on_valid else [test, "--known", valid]))


def with_and_without(folder, descriptions, on_valid=False):
    rows = rows_of(descriptions)
    texts = [row[1] for row in rows]
    random.Random(1).shuffle(texts)
    shuffled = write("shuffled.tsv", zip((row[0] for row in rows), texts, strict=True))
    learn_and_test("without text", folder, on_valid=on_valid)
    for title, path in (("with text", descriptions), ("with shuffled text", shuffled)):
        learn_and_test(title, folder, "--descriptions", path, on_valid=on_valid)


def glosses(flag=None):
    with_and_without(DATA / "wn18rr", DATA / "wn18rr/descriptions.tsv.gz", flag == "--valid")


def ontology():
    write("go.tsv", (row for row in rows_of(GENES) if row[0][:3] == row[2][:3] == "GO:"))
    blendspace("split", "go.tsv", "--valid", 0.05, "--test", 0.05, "-o", "go")
    names = (row for row in rows_of(DATA / "human-genes/names.tsv.gz") if row[0][:3] == "GO:")
    with_and_without(Path("go"), write("names.tsv", names))


def freebase():
    folder = DATA / "fb15k-237"
    names = ["--names", folder / "names.tsv.gz"]
    numbers = ["--attributes", folder / "numbers.tsv.gz"]
    for title, words in (
        ("plain", []),
        ("names", names),
        ("numbers", numbers),
        ("both", names + numbers),
    ):
        learn_and_test(title, folder, *words)


def write_wordnet_glosses(path, words):
    rows = []
    for kind in ("noun", "verb", "adj", "adv"):
        for line in Path(f"/usr/share/wordnet/data.{kind}").read_text().splitlines():
            if line.startswith(" "):
                continue
            fields, gloss = line.split(" | ", 1)
            fields = fields.split()
            lemmas = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
            spelt = {lemma.split("(")[0].replace("_", " ").lower() for lemma in lemmas}
            rows += [(word, gloss.strip()) for word in sorted(spelt & words)]
    return write(path, rows)


def conceptnet():
    folder = DATA / "conceptnet4-links"
    words = {end for row in rows_of(folder / "train.tsv.gz") for end in (row[0], row[2])}
    learn_and_test("plain", folder)
    learn_and_test("glosses", folder, "--descriptions", write_wordnet_glosses("g.tsv", words))


def family():
    tree = families.Tree(founders=600, generations=6)
    known, test, wrong = tree.spoilt_and_split()
    write("train.tsv", known)
    write("test.tsv", test)
    write("born.tsv", tree.births())
    for title, words in (("without years", []), ("with years", ["--attributes", "born.tsv"])):
        learn("train.tsv", *words)
        show_mrr(title, "test.tsv")
        audited = blendspace("audit", "m.h5", "--top", len(known), ranks=2)["results"]
        print(f"  AUC of audit {families.auc_of(audited, wrong):.4f}")


def ilpc(flag=None):
    folder = DATA / "ilpc-small"
    learn(folder / "train.tsv.gz")
    test, known = ("valid", "test") if flag == "--valid" else ("test", "valid")
    given = ["--given", folder / "given.tsv.gz", "--known", folder / f"{known}.tsv"]
    show_mrr("given", folder / f"{test}.tsv", *given)


def run_release(release, *words, ranks=2):
    line = ["mpirun", "--oversubscribe", "-n", ranks, release, *words, "-q"]
    return timed(lambda: subprocess.run(list(map(str, line)), check=True))[1]


def cold(release):
    shares = ["--valid", 0.02, "--test", 0.05]
    print(blendspace("split", part("fb15k-237", "train"), "--cold", *shares, "-o", "cold"))
    learn("cold/train.tsv")
    test = ["cold/test.tsv", "--known", "cold/valid.tsv"]
    show_mrr("given", *test, "--given", "cold/given.tsv")
    updated = blendspace("update", "m.h5", "cold/given.tsv", "-o", "updated.h5", ranks=2)
    show_mrr(f"updated in {updated['wall']:.1f} s", *test, model="updated.h5")
    start, relation, _ = rows_of("cold/test.tsv")[0]
    asked = blendspace("predict", "m.h5", start, relation, "_", "--given", "cold/given.tsv")
    print(f"one question with all that is given: {asked['wall']:.2f} s")
    if release != "-":
        run_release(release, "build", "cold/train.tsv", "--learn", "-o", "old.h5")
        seconds = run_release(release, "update", "old.h5", "cold/given.tsv", "-o", "old-updated.h5")
        print(f"the release's update: {seconds:.1f} s")


def answers_to(command, questions, top, *words, program=BUILD / "blendspace", model="m.h5"):
    line = [program, command, model, "--batch", write("questions.tsv", questions), "--top", top]
    line = ["mpirun", "--oversubscribe", "-n", 2, *line, *words, "--json", "-q"]
    printed = subprocess.run(list(map(str, line)), capture_output=True, text=True).stdout
    return [json.loads(each)["results"] for each in printed.splitlines()]


def genes(seed="1"):
    links = rows_of(DATA / "disease-genes/train.tsv")
    linked = sorted({gene for _, _, gene in links})
    hidden = set(random.Random(int(seed)).sample(linked, len(linked) // 10))
    kept = [row for row in links if row[2] not in hidden]
    sought = {(disease, gene) for disease, _, gene in links if gene in hidden}
    learn(f"human={GENES}", f"disease={write('kept.tsv', kept)}")

    known = collections.defaultdict(set)
    for disease, _, gene in kept:
        known[disease].add(gene)
    lists = answers_to("predict", [(each, "Associates", "_") for each in known], 50, "--new")
    ours = sum((row["start"], row["end"]) in sought for rows in lists for row in rows)

    terms, holders = collections.defaultdict(set), collections.defaultdict(set)
    for gene, _, term in rows_of(GENES):
        if gene.startswith("gene:") and term.startswith("GO:"):
            terms[gene].add(term)
            holders[term].add(gene)
    ways = {
        "plainly": (lambda n: 1, 0),
        "by rarity": (lambda n: 1 / n, 0),
        "by the root of rarity": (lambda n: n**-0.5, 0),
        "by rarity, over the root of a gene's terms": (lambda n: 1 / n, 0.5),
    }
    for title, (weight, power) in ways.items():
        counted = 0
        for disease, own in known.items():
            shared = collections.Counter()
            for term, count in collections.Counter(t for gene in own for t in terms[gene]).items():
                for other in holders[term] - own:
                    shared[other] += count * weight(len(holders[term])) / len(terms[other]) ** power
            best = sorted(shared, key=lambda gene: (-shared[gene], gene))[:50]
            counted += sum((disease, gene) in sought for gene in best)
        print(f"counting shared GO terms {title} finds {counted} of {len(sought)}")
    print(f"predict finds {ours}")


def analogies_from(path, count=500):
    by_relation = collections.defaultdict(list)
    for start, relation, end, *_ in rows_of(path):
        by_relation[relation].append((start, end))
    draws = random.Random(1)
    pool = [(relation, pair) for relation, pairs in by_relation.items() for pair in pairs]
    made = [(*pair, *draws.choice(by_relation[r])) for r, pair in draws.sample(pool, 2 * count)]
    return [each for each in made if len(set(each)) == 4][:count]


def show_analogies(title, made, **how):
    lists = answers_to("analogy", [each[:3] for each in made], 10, **how)
    hits = sum(
        each[3] in (row["label"] for row in rows) for each, rows in zip(made, lists, strict=True)
    )
    print(f"{title}: Hits@10 {hits / len(made):.3f} of {len(made)}", flush=True)


def analogies(name, release, flag=None):
    made = analogies_from(part(name, "valid" if flag == "--valid" else "test"))
    learn(part(name, "train"))
    show_analogies("ours", made)
    if release != "-":
        run_release(release, "build", part(name, "train"), "--learn", "-o", "old.h5")
        show_analogies("the release", made, program=release, model="old.h5")


def growth():
    rows = rows_of(DATA / "wn18rr/descriptions.tsv.gz")
    for count in (len(rows) // 2, 5 * len(rows)):
        # Copies are about concepts of their own, and each has one word that the others lack.
        copies = [
            (label if i < len(rows) else f"{label}-{i}", f"{text} w{i % 50_000}x")
            for i, (label, text) in enumerate((rows * 5)[:count])
        ]
        print(f"{count:,} descriptions: ", end="")
        learn(part("wn18rr", "train"), "--descriptions", write("d.tsv", copies))


if __name__ == "__main__":
    named = (glosses, ontology, freebase, conceptnet, family, ilpc, cold, genes, analogies, growth)
    tasks = {task.__name__: task for task in named}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    in_scratch_folder(lambda: tasks[sys.argv[1]](*sys.argv[2:]))
