"""A generated family tree, whose people have years of birth."""

import random


class Tree:
    """Each generation marries within itself, and a couple's children come when both are adults."""

    def __init__(self, founders, generations, seed=1):
        self.random = random.Random(seed)
        self.born = {}
        self.assertions = []
        people = [self._person(1700 + self.random.randrange(40)) for _ in range(founders)]
        for _ in range(generations - 1):
            people.sort(key=lambda person: self.born[person] + self.random.gauss(0, 4))
            couples = zip(people[::2], people[1::2], strict=False)
            people = [child for couple in couples for child in self._children_of(couple)]

    def _person(self, year):
        name = f"p{self.random.getrandbits(40):010x}0"
        self.born[name] = year
        return name

    def _children_of(self, couple):
        self.assertions.append((couple[0], "MarriedTo", couple[1]))
        grown_up = max(self.born[parent] for parent in couple) + 18
        count = self.random.choice((1, 2, 2, 3))
        children = [self._person(grown_up + self.random.randrange(20)) for _ in range(count)]
        self.assertions += [(child, "HasParent", parent) for child in children for parent in couple]
        return children

    def births(self):
        return [(person, "born", year) for person, year in self.born.items()]

    def spoilt_and_split(self, wrong_share=0.02, test_share=0.1):
        """The assertions to learn from, the parent links to test on, and the redrawn ones."""
        people = list(self.born)
        known, test, wrong = [], [], set()
        for start, relation, end in self.assertions:
            draw = self.random.random() if relation == "HasParent" else 1
            if draw < wrong_share:
                known.append((start, relation, self.random.choice(people)))
                wrong.add(known[-1])
            else:
                (test if draw < wrong_share + test_share else known).append((start, relation, end))
        return known, test, wrong


def auc_of(audited, wrong):
    """The chance that a wrong parent link has a lower score in `audit`'s rows than a right one."""
    scores = {True: [], False: []}
    for row in audited:
        if row["relation"] == "HasParent":
            scores[(row["start"], row["relation"], row["end"]) in wrong].append(row["score"])
    wins = sum((bad < good) + (bad == good) / 2 for bad in scores[True] for good in scores[False])
    return wins / (len(scores[True]) * len(scores[False]))
