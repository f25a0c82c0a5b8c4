"""Chooses the numbers behind search, topic words and categories, in NumPy on the program's models.

fit_text.py search|topics|categories

Search is fitted on SciFact's training claims. MED, Cranfield and CACM have a single part each, and
only rule out the settings under which they would lose.
"""

import functools
import gzip
import itertools
import json
import re
import sys
from pathlib import Path

import numpy as np
import scipy.sparse as sparse
import snowballstemmer
from common import DATA, ROOT, build, in_scratch_folder

sys.path.append(str(ROOT / "tests/e2e"))
from harness import Stored

TEXT = DATA / "text"
stem = functools.cache(snowballstemmer.stemmer("english").stemWord)


def lines_of(path):
    return [json.loads(line) for line in (gzip.open if path.suffix == ".gz" else open)(path)]


def counts_in(model):
    """Terms by documents."""
    parts = (model[f"blocks/0/{name}"] for name in ("values", "rows", "starts"))
    return sparse.csc_matrix(tuple(parts), shape=(len(model.rows), len(model.columns)))


def bags(model, texts):
    """Texts by terms, and how many other words each has. The words are only nearly the program's."""
    row_of = {label: row for row, label in enumerate(model.rows)}
    terms = dict(zip(model.strings("aliases/keys"), model.strings("aliases/labels"), strict=True))
    analysis = json.loads(model["description"].tobytes())["sources"][0]["analysis"]
    cells, unknown = [], []
    stopwords = set(analysis["stopwords"])
    for t, text in enumerate(texts):
        words = re.findall(r"\w+(?:[.',]\w+)*", text.lower())
        keys = [f"\t{stem(word)}" for word in words if word not in stopwords]
        cells += [(t, row_of[terms[key]]) for key in keys if key in terms]
        unknown.append(len({key for key in keys if key not in terms}))
    shape = (len(texts), len(model.rows))
    return sparse.csr_matrix((np.ones(len(cells)), np.transpose(cells)), shape), np.array(unknown)


def unit(rows):
    return rows / np.maximum(1e-12, np.linalg.norm(rows, axis=1, keepdims=True))


def show_best(results, count=8):
    for figures, settings in sorted(results, key=lambda result: -result[0][0])[:count]:
        print(" ".join(f"{figure:.4f}" for figure in figures), settings)


class Collection:
    def __init__(self, name):
        folder = TEXT / name
        if name == "scifact":
            build(folder / "corpus.jsonl.gz")
            queries = {row["_id"]: row["text"] for row in lines_of(folder / "queries.jsonl")}
            judged = (folder / "qrels/train.tsv").read_text().splitlines()[1:]
        else:
            build(folder / "docs.jsonl.gz")
            lines = (folder / "queries.tsv").read_text().splitlines()
            queries = dict(line.split("\t", 1) for line in lines)
            judged = (folder / "qrels.txt").read_text().splitlines()
        model = Stored()
        judged = [row for row in map(str.split, judged) if row[0] in queries and float(row[-1]) > 0]
        asked = sorted({row[0] for row in judged})
        self.gains = np.zeros((len(asked), len(model.columns)))
        for row in judged:
            self.gains[asked.index(row[0]), model.columns.index(row[-2])] = float(row[-1])
        words, _ = bags(model, [queries[query] for query in asked])
        self.words, self.counts = words, counts_in(model)
        self.directions = unit(words.log1p() @ (model["blocks/0/row_scales"][:, None] * model.u))
        self.documents = unit(model.v * model.values)
        self.held = (model.values**2).sum() / len(model.columns)

    def keyword(self, formula, repeat_power):
        words, counts = self.words.power(repeat_power), self.counts.tocoo(copy=True)
        lengths, documents = counts.sum(0).A1, counts.shape[1]
        length = lengths[counts.col] / lengths.mean()
        frequency = np.bincount(counts.row)[counts.row]
        occurrences = np.bincount(counts.row, counts.data)[counts.row]
        rarity = np.log((documents + 1) / (frequency + 0.5))
        if formula == "BM25":
            counts.data = rarity * counts.data * 2.2 / (counts.data + 1.2 * (0.25 + 0.75 * length))
        else:
            scaled = counts.data * np.log2(1 + 1 / length)
            counts.data = rarity * scaled / (scaled + 1) * (occurrences + 1) / frequency
        scores = (words @ counts).toarray()
        return scores / np.maximum(1e-12, scores.max(axis=1, keepdims=True))

    def ndcg(self, latent, keywords, pulling):
        keyword = self.keyword(*keywords)
        documents, power, feedback = pulling

        def mix(directions):
            return (1 - latent) * keyword + latent * directions @ self.documents.T

        scores = mix(self.directions)
        first = np.argpartition(-scores, documents)[:, :documents]
        pulls = np.take_along_axis(scores, first, 1)[:, :, None] ** power
        scores = mix(
            unit(self.directions + feedback * unit((self.documents[first] * pulls).sum(1)))
        )
        discounts = 1 / np.log2(np.arange(2, 12))
        found = np.take_along_axis(self.gains, np.argsort(-scores)[:, :10], 1)
        return np.mean(found @ discounts / (-np.sort(-self.gains)[:, :10] @ discounts))


def search():
    collections = [Collection(name) for name in ("scifact", "med", "cranfield", "cacm")]
    halves = np.array([each.ndcg(0.5, ("BM25", 1), (5, 1, 1)) for each in collections])
    print("nDCG@10 at half each:", halves.round(4))
    results = []
    curves = [(1.3, 1), (2, 1.5), (3.2, 2)]
    keyword_settings = itertools.product(("BM25", "InB2"), (0.5, 1))
    pullings = [(5, 1, 1), (5, 4, 2), (10, 8, 4)]
    for (factor, power), *rest in itertools.product(curves, keyword_settings, pullings):
        found = [each.ndcg(min(0.75, factor * each.held**power), *rest) for each in collections]
        if all(found >= halves):
            results.append((found, (factor, power, *rest)))
    show_best(results)


def topics():
    corpora = {
        "ap": [TEXT / "ap/ap.dat.gz", "--vocabulary", TEXT / "ap/vocab.txt"],
        "kos": [TEXT / "kos/docword.kos.txt.gz", "--vocabulary", TEXT / "kos/vocab.kos.txt"],
        "planetmath": [TEXT / "planetmath/train.jsonl.gz", "--ontology", "none"],
        "reuters": [TEXT / "reuters/train.jsonl.gz", "--ontology", "none"],
    }
    for name, source in corpora.items():
        build(*source, "--method", "lda", "-k", 30)
        model = Stored()
        has = (counts_in(model) > 0).tocsr().astype(float)
        belonging = np.maximum(0, np.log(model.u / (model.u @ model.values)[:, None]))
        for power in range(6):
            coherences = []
            for words in np.argsort(-model.u * belonging**power, axis=0)[:10].T:
                both = (has[words] @ has[words].T).toarray() / has.shape[1] + 1e-300
                npmi = np.log(both / np.outer(both.diagonal(), both.diagonal())) / -np.log(both)
                coherences.append(npmi[np.triu_indices(10, 1)].mean())
            print(f"{name}, power {power}: coherence {np.mean(coherences):.4f}")


class Categoriser:
    """Trained on three quarters of a training part, and measured on the rest."""

    def __init__(self, name, *options):
        documents = lines_of(TEXT / name / "train.jsonl.gz")
        # Reuters is in the order of time, and PlanetMath in that of the alphabet.
        cut = len(documents) * 3 // 4
        is_held = [d >= cut if name == "reuters" else d % 4 == 0 for d in range(len(documents))]
        self.held = list(itertools.compress(documents, is_held))
        kept = (json.dumps(each) for each, held in zip(documents, is_held, strict=True) if not held)
        Path("part.jsonl").write_text("\n".join(kept))
        build("part.jsonl", "-k", 2, *options)
        self.model = Stored()

    def measure(self, texts):
        """Each text's scores, its mean rarity, and the share of it that is known."""
        model = self.model
        parts = (model[f"categories/classifier/{n}"] for n in ("weights", "categories", "starts"))
        shape = (len(model.rows), len(model["categories/scales"]))
        counts, unknown = bags(model, texts)
        unknown_rarity = model["categories/habits"][0, 1]
        weighted = counts.log1p() @ sparse.diags(model["categories/term_weights"])
        known = np.maximum(1e-12, weighted.power(2).sum(1).A1)
        scores = (weighted @ sparse.csr_matrix(tuple(parts), shape)).toarray()
        tokens = counts.log1p().sum(1).A1 + unknown * np.log(2)
        rarity = (weighted.sum(1).A1 + unknown * np.log(2) * unknown_rarity) / tokens
        share = np.sqrt(known / (known + unknown * (np.log(2) * unknown_rarity) ** 2))
        return scores / np.sqrt(known)[:, None], rarity, share

    def further_labels(self, settings):
        scores = self.measure([each["text"] for each in self.held])[0]
        labels = [each.get("labels", [each.get("label")]) for each in self.held]
        right = np.array([np.isin(self.model.strings("categories/ids"), own) for own in labels])
        scaled = scores / self.model["categories/scales"]
        is_best = scores == scores.max(1, keepdims=True)
        for score, share in settings:
            given = is_best | (scaled >= score + share * scaled.max(1, keepdims=True))
            yield 2 * (given & right).sum() / (given.sum() + sum(map(len, labels)))

    def refusals(self, strangers):
        own, other = (self.measure([each["text"] for each in s]) for s in (self.held, strangers))
        for strangest, convincing in itertools.product((0.01, 0.03, 0.05), (0.3, 0.4, 0.5)):
            limit = np.quantile(own[1], 1 - strangest)
            shares = (
                np.mean((r > limit) & (s.max(1) * k < convincing)) for s, r, k in (own, other)
            )
            print(f"  {strangest}, {convincing}: none for", *(f"{x:.3f}" for x in shares))


def categories():
    news = Categoriser("reuters")
    maths = Categoriser("planetmath", "--ontology", TEXT / "planetmath/ontology.tsv")
    settings = list(itertools.product(np.arange(20, 60, 5) / 100, np.arange(6) / 10))
    found = zip(news.further_labels(settings), maths.further_labels(settings), strict=True)
    print("micro-F1: what the two lose to their own best, then Reuters and PlanetMath")
    found = np.array(list(found))
    # The same loss is a far larger share of Reuters' errors.
    losses = ((found - found.max(0)) / (1 - found.max(0))).sum(1)
    show_best(list(zip(np.column_stack([losses, found]), settings, strict=True)))
    for name, own, other in (("Reuters", news, maths), ("PlanetMath", maths, news)):
        print(f"{name}: its own documents, and the other's")
        own.refusals(other.held)


if __name__ == "__main__":
    in_scratch_folder({"search": search, "topics": topics, "categories": categories}[sys.argv[1]])
