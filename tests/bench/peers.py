"""The peers' side of each benchmark, written as their users would."""

import json
import resource
import sys
from pathlib import Path

import numpy as np
import scipy.sparse as sparse
from common import timed
from scipy.sparse.linalg import svds


def residual(matrix, u, values, v):
    forward = np.linalg.norm(matrix @ v - u * values, axis=0)
    backward = np.linalg.norm(matrix.T @ u - v * values, axis=0)
    return float(np.max(np.maximum(forward, backward) / values))


def peak_memory():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def svd(solver, path, rank):
    from sklearn.utils.extmath import randomized_svd

    matrix = sparse.load_npz(path)
    single = matrix.astype(np.float32)
    solvers = {
        "arpack": lambda: svds(single, rank, tol=1e-2, random_state=1),
        "propack": lambda: svds(single, rank, tol=1e-4, solver="propack", random_state=1),
        "propack64": lambda: svds(matrix, rank, tol=1e-4, solver="propack", random_state=1),
        "randomized": lambda: randomized_svd(single, rank, n_iter=5, random_state=1),
    }
    (u, values, vt), seconds = timed(solvers[solver])
    return {
        "seconds": seconds,
        "memory": peak_memory(),
        "residual": residual(matrix, u, values, vt.T),
    }


def assemble(folders):
    """A matrix for each source, on shared axes, and the labels of those."""
    import pandas as pd

    def read(path):
        return pd.read_csv(
            path,
            sep="\t",
            names=["start", "relation", "end", "weight"],
            quoting=3,
            keep_default_na=False,
            na_values={"weight": ""},
            dtype={"start": str, "end": str},
        )

    table = pd.concat(
        [
            read(path).assign(source=s)
            for s, folder in enumerate(folders)
            for path in sorted(Path(folder).iterdir())
        ]
    )
    rows, concepts = pd.factorize(pd.concat([table.start, table.end]))
    relations, names = pd.factorize(table.relation)
    count = len(table)
    # A feature is its concept, its relation and its side, as one integer.
    named = np.concatenate([rows[count:], rows[:count]])
    sides = np.repeat([0, 1], count)
    columns, features = pd.factorize((named * len(names) + np.tile(relations, 2)) * 2 + sides)
    weights, sources = np.tile(table.weight.fillna(1), 2), np.tile(table.source, 2)
    masks = [sources == s for s in range(len(folders))]
    return (
        [
            sparse.csr_matrix((weights[m], (rows[m], columns[m])), (len(concepts), len(features)))
            for m in masks
        ],
        concepts,
        features,
    )


def reading(folders):
    return {"seconds": timed(lambda: assemble(folders))[1], "memory": peak_memory()}


def whole_job(folders, rank):
    import h5py

    def job():
        parts, concepts, features = assemble(folders)
        blend = 0
        for part in parts:
            left, right = (
                sparse.diags(np.maximum(sparse.linalg.norm(part, axis=a), 1e-30) ** -0.5)
                for a in (1, 0)
            )
            part = (left @ part @ right).astype(np.float32)
            blend = blend + part / svds(part, 1, tol=1e-2, return_singular_vectors=False)[0]
        u, values, vt = svds(blend, rank, tol=1e-2, random_state=1)
        with h5py.File("peer.h5", "w") as file:
            file.update(u=u, values=values, v=vt.T, rows=concepts.values, columns=features)

    return {"seconds": timed(job)[1], "memory": peak_memory()}


def texts_of(path):
    return [json.loads(line)["text"] for line in open(path)]


def sklearn_lsa(path, rank):
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer

    def job():
        matrix = TfidfVectorizer(stop_words="english", dtype=np.float32).fit_transform(
            texts_of(path)
        )
        model = TruncatedSVD(rank, random_state=1)
        scores = model.fit_transform(matrix)
        np.savez("peer.npz", scores, model.components_)
        return matrix, scores / model.singular_values_, model.singular_values_, model.components_.T

    found, seconds = timed(job)
    return {"seconds": seconds, "memory": peak_memory(), "residual": residual(*found)}


def gensim_lsa(path, rank):
    from gensim import corpora, matutils, models, parsing, utils

    def job():
        words = [
            [w for w in utils.simple_preprocess(t) if w not in parsing.preprocessing.STOPWORDS]
            for t in texts_of(path)
        ]
        terms = corpora.Dictionary(words)
        corpus = models.TfidfModel(dictionary=terms)[[terms.doc2bow(w) for w in words]]
        model = models.LsiModel(corpus, rank, terms)
        model.save("peer.lsi")
        return corpus, model.projection

    (corpus, found), seconds = timed(job)
    memory, matrix = peak_memory(), matutils.corpus2csc(corpus, len(found.u))
    return {
        "seconds": seconds,
        "memory": memory,
        "residual": residual(matrix, found.u, found.s, matrix.T @ found.u / found.s),
    }


def neighbours(path, words):
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(np.load(path, "r").shape[1])
    vectors.add_vectors(Path(f"{path}.rows.txt").read_text().splitlines(), np.load(path))
    vectors.fill_norms()
    return {
        "seconds": timed(lambda: [vectors.most_similar(word) for word in words])[1],
        "memory": peak_memory(),
    }


def variational(library, path, topics, passes):
    """Leaves P(word | topic) in topics.npy."""
    from gensim import matutils, models
    from sklearn.decomposition import LatentDirichletAllocation

    counts = sparse.load_npz(path)
    fits = {
        "scikit-learn": lambda: (
            LatentDirichletAllocation(
                n_components=topics,
                doc_topic_prior=0.1,
                topic_word_prior=0.01,
                max_iter=passes,
                random_state=1,
            )
            .fit(counts.T.tocsr())
            .components_
        ),
        "gensim": lambda: models.LdaModel(
            matutils.Sparse2Corpus(counts),
            topics,
            passes=passes,
            alpha=0.1,
            eta=0.01,
            eval_every=None,
            random_state=1,
        ).get_topics(),
    }
    weights, seconds = timed(fits[library])
    np.save("topics.npy", (weights / weights.sum(axis=1, keepdims=True)).T)
    return {"seconds": seconds, "memory": peak_memory()}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.loads(sys.argv[2]))))
