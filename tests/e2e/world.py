"""A small generated world whose rules are known, for the tests of learning."""

import numpy as np


def people(seed=1, count=360):
    """Nationality follows from birthplace, marriage holds both ways, and clubs share their tastes."""
    random = np.random.default_rng(seed)
    triples = [(f"city{c}", "LiesIn", f"land{c % 12}") for c in range(48)]
    for p in range(count):
        city, club = random.integers(48), random.integers(10)
        triples += [(f"p{p}", "BornIn", f"city{city}"), (f"p{p}", "CitizenOf", f"land{city % 12}")]
        triples += [(f"p{p}", "MarriedTo", f"p{p ^ 1}")]
        triples += [(f"p{p}", "Likes", f"item{club}x{i}") for i in random.choice(8, 5, False)]
    return triples


def held_apart(triples, share=0.08, seed=2):
    """The triples to build from, and those to test on."""
    is_test = np.random.default_rng(seed).random(len(triples)) < share
    return tuple([t for t, x in zip(triples, is_test, strict=True) if x == part] for part in (0, 1))


def taxonomy(seed=3, classes=24, members=14):
    """Kinds of things, whose siblings are much alike, and which are each hot or cold but never both."""
    random = np.random.default_rng(seed)
    triples = [(f"hot{n}", "Antonym", f"cold{n}") for n in range(6)]
    for c in range(classes):
        triples.append((f"class{c}", "IsA", f"realm{c % 4}"))
        for m in range(members):
            thing = f"thing{c}x{m}"
            triples += [(thing, "IsA", f"class{c}"), (thing, "IsA", f"realm{c % 4}")]
            triples += [(thing, "Has", f"part{c}x{i}") for i in random.choice(6, 3, False)]
            triples.append((thing, "Is", f"{random.choice(['hot', 'cold'])}{c % 6}"))
    return triples


def twin_graphs(seed=5, count=500, strangers=60):
    """Two sources that each have most of one random graph, under their own names, and some concepts of
    their own. Returns their triples, and the pairs of twins."""
    random = np.random.default_rng(seed)
    names = ["".join(random.choice(list("abcdefghijklmnop"), 9)) for _ in range(count)]
    edges = [
        (i, f"R{random.integers(5)}", j)
        for i in range(count)
        for j in random.choice(count, 4)
        if i != j
    ]
    sides = []
    for mark, tail in (("", ""), ("'", "e")):
        kept = [
            (names[i] + tail, r + mark, names[j] + tail)
            for i, r, j in edges
            if random.random() < 0.85
        ]
        own = [
            (
                f"{'stranger' if not tail else 'visiteur'}{s}",
                f"R{random.integers(5)}{mark}",
                names[j] + tail,
            )
            for s in range(strangers)
            for j in random.choice(count, 4)
        ]
        sides.append(kept + own)
    return *sides, [(name, name + "e") for name in names]


def family(seed=1, count=300):
    """Generations of couples with their children, in which every fact follows from others."""
    random = np.random.default_rng(seed)
    couples, parents, triples, born = [(2 * i, 2 * i + 1) for i in range(20)], {}, set(), 40
    while born < count:
        generation = []
        for couple in couples:
            children = range(born, born + random.integers(1, 5))
            born += len(children)
            generation += children
            parents |= dict.fromkeys(children, couple)
            triples |= {(a, "Spouse", b) for a, b in (couple, couple[::-1])}
            triples |= {(a, "Sibling", b) for a in children for b in children if a != b}
            for parent, child in ((p, c) for p in couple for c in children):
                triples |= {(parent, "Parent", child), (child, "Child", parent)}
                triples |= {(older, "Grandparent", child) for older in parents.get(parent, ())}
        random.shuffle(generation)
        couples = list(zip(generation[::2], generation[1::2], strict=False))
    return sorted((f"p{a}", relation, f"p{b}") for a, relation, b in triples)


def noise(seed=1, concepts=300, relations=5, count=1500, community=None):
    """Assertions that are drawn at random, anywhere or within communities of one size."""
    random = np.random.default_rng(seed)
    starts, size = random.integers(concepts, size=count), community or concepts
    ends = starts // size * size + random.integers(size, size=count)
    drawn = zip(starts, random.integers(relations, size=count), ends, strict=True)
    return sorted({(f"e{a}", f"r{r}", f"e{b}") for a, r, b in drawn if a != b})


def communities(concepts, relations=5, degree=3, seed=1):
    """Each concept is linked at random to others of its twenty."""
    random = np.random.default_rng(seed)
    starts = np.repeat(np.arange(concepts), degree)
    ends = np.minimum(starts // 20 * 20 + random.integers(20, size=len(starts)), concepts - 1)
    drawn = set(zip(starts, random.integers(relations, size=len(starts)), ends, strict=True))
    return [(f"e{s}", f"r{r}", f"e{e}") for s, r, e in sorted(drawn) if s != e]
