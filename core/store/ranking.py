"""Ranking texts by meaning and words together, in memory, so that no database needs an extension.

Every search compares the question with every vector. They are held as one byte a number, and
widened a block at a time, which is as fast as holding them wide in a quarter of the memory.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.model.log.matches import EXACT_COVER, LEAST_COVER, LEAST_SIMILAR, WORDS_WEIGHT, Match
from core.text.keywords import stem

# What a word counts in each part of a text: its title, its outcome, and the rest.
PART_WEIGHTS = np.array([1.0, 0.9, 0.5], np.float32)
# What it counts when it was completed or corrected.
GUESSED = 0.85
SHORTEST_START, SHORTEST_TYPO, TWO_TYPOS_FROM = 3, 5, 9
# Small enough to stay in the processor's cache when widened.
BLOCK = 256

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float32]


class Text(NamedTuple):
    key: int
    # What decides who may see it.
    owner: Hashable
    # A line for each part.
    words: str
    # As `packed` gives it.
    vector: bytes | None = None
    is_approval: bool = False


class Term(NamedTuple):
    """A word of a question, and the words in the texts that count for it."""

    word: str
    forms: Sequence[str]
    weight: float = 1.0
    is_typo: bool = False


def packed(vectors: Iterable[bytes], weights: Sequence[float] | None = None) -> bytes:
    """Average an encoder's vectors into one, at a byte a number."""
    rows = np.array([np.frombuffer(one, "<f2") for one in vectors], np.float32)
    total = np.average(rows, axis=0, weights=weights)
    return bytes(np.rint(total * 127 / (np.abs(total).max() or 1)).astype(np.int8).tobytes())


class Ranking:
    """A text has a slot. Adding its key again empties that slot and takes a new one."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._slots: dict[int, int] = {}
        self._owners: dict[Hashable, int] = {}
        # By slot. An emptied one has the owner -1, and one without a vector the length 0.
        self._key, self._owner, self._length = array("q"), array("i"), array("f")
        self._is_approval = array("b")
        self._blocks: dict[int, NDArray[np.int8]] = {}
        # For each word, where it is: a slot times four, plus a part.
        self._places: dict[str, array[int]] = {}
        self._by_start: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, texts: Iterable[Text]) -> None:
        with self._lock:
            for text in texts:
                self._add(text)

    def visible(self, admits: Callable[[Any], bool]) -> Mask:
        """Choose the texts to search, by their owners. No other has any effect on a search."""
        with self._lock:
            admitted = np.array([*map(admits, self._owners), False])
            return admitted[np.array(self._owner, np.intp)]

    def terms(self, mask: Mask, words: Sequence[str], is_word: Callable[[str], bool]) -> list[Term]:
        """Find the forms of each word. One that no text has may be cut short, or mistyped."""
        with self._lock:
            return [self._term(mask, word, is_word) for word in words]

    def best(
        self,
        mask: Mask,
        terms: Sequence[Term],
        vector: bytes | None,
        exact: Collection[int] = (),
        *,
        strict: bool = True,
    ) -> "Ranked":
        """Score whatever is not plainly unrelated. `exact` are keys known to have every word.

        If not `strict`, any word in common will do, as for a long text of which none has most.
        """
        with self._lock:
            size = len(mask)
            cover, shared = self._cover(mask, terms)
            sure = [slot for key in exact if (slot := self._slots.get(key, size)) < size]
            cover[sure] = np.maximum(cover[sure], EXACT_COVER)
            similarity = self._similarity(mask, vector)
            keys, is_approval = np.array(self._key[:size]), np.array(self._is_approval[:size], bool)
        # Where meaning can be compared, a stray word in common is not enough.
        least = np.where(np.isnan(similarity), LEAST_COVER / 2, LEAST_COVER)
        kept = mask & ((similarity >= LEAST_SIMILAR) | (cover >= least if strict else cover > 0))
        similarity = np.nan_to_num(similarity)
        # Squared, since most of a question's words say much more than one of them.
        score = similarity + WORDS_WEIGHT * cover**2
        columns = (keys, score, similarity, cover, shared, is_approval)
        return Ranked(*(column[kept] for column in columns))

    def _add(self, text: Text) -> None:
        if (old := self._slots.get(text.key)) is not None:
            self._owner[old] = -1
            if self._length[old]:
                self._blocks[old // BLOCK][old % BLOCK] = 0
        slot = self._slots[text.key] = len(self._key)
        self._key.append(text.key)
        self._owner.append(self._owners.setdefault(text.owner, len(self._owners)))
        self._is_approval.append(text.is_approval)
        self._length.append(0)
        if text.vector:
            numbers = np.frombuffer(text.vector, np.int8)
            if slot // BLOCK not in self._blocks:
                self._blocks[slot // BLOCK] = np.zeros((BLOCK, len(numbers)), np.int8)
            self._blocks[slot // BLOCK][slot % BLOCK] = numbers
            wide = numbers.astype(np.float32)
            self._length[slot] = math.sqrt(wide @ wide)
        for place, line in enumerate(text.words.split("\n"), slot * 4):
            for word in line.split():
                if (places := self._places.get(word)) is None:
                    places = self._places[word] = array("i")
                    self._by_start[word[:SHORTEST_START]].append(word)
                places.append(place)

    def _term(self, mask: Mask, word: str, is_word: Callable[[str], bool]) -> Term:
        def seen(words: Iterable[str]) -> list[str]:
            return [one for one in words if self._where(mask, one).size]

        root, alike = stem(word), self._by_start.get(word[:SHORTEST_START], ())
        if forms := seen(one for one in alike if one.startswith(root[:-1]) and stem(one) == root):
            return Term(word, forms)
        if not word.isalpha() or len(word) < SHORTEST_START:
            return Term(word, ())
        if forms := seen(one for one in alike if one.startswith(word)):
            return Term(word, forms, GUESSED)
        if len(word) < SHORTEST_TYPO or is_word(word):
            return Term(word, ())
        from rapidfuzz import distance, process

        most = 1 + (len(word) >= TWO_TYPOS_FROM)
        near = process.extract(
            word, list(self._places), scorer=distance.OSA.distance, score_cutoff=most, limit=None
        )
        forms = seen(one for one, *_ in sorted(near, key=lambda found: (found[1], found[0])))
        return Term(word, forms, GUESSED, is_typo=bool(forms))

    def _where(self, mask: Mask, word: str) -> NDArray[np.intp]:
        places = np.array(self._places[word], np.intp)
        places = places[places < len(mask) * 4]
        return places[mask[places // 4]]

    def _cover(self, mask: Mask, terms: Sequence[Term]) -> tuple[Numbers, NDArray[np.int32]]:
        """Give the share of the question that each text has, in which rare words count most."""
        cover, shared = np.zeros(len(mask), np.float32), np.zeros(len(mask), np.int32)
        whole, texts = 0.0, int(mask.sum())
        for term in terms:
            found = np.zeros(len(mask), np.float32)
            for form in term.forms:
                places = self._where(mask, form)
                np.maximum.at(found, places // 4, PART_WEIGHTS[places % 4])
            has = found > 0
            # A word that no text has counts like the rarest that one has.
            rarity = math.log(1 + (texts + 1) / max(int(has.sum()), 1))
            cover += found * (rarity * term.weight)
            shared += has
            whole += rarity
        return cover / np.float32(whole or 1), shared

    def _similarity(self, mask: Mask, vector: bytes | None) -> Numbers:
        """Give the cosines, and NaN where there is no vector."""
        size = len(mask)
        products = np.full(size + BLOCK, np.nan, np.float32)
        if vector:
            sought = np.frombuffer(vector, "<f2").astype(np.float32)
            for number, block in self._blocks.items():
                span = slice(number * BLOCK, (number + 1) * BLOCK)
                if mask[span].any():
                    products[span] = block.astype(np.float32) @ sought
        lengths = np.array(self._length[:size], np.float32)
        lengths[lengths == 0] = np.nan
        return (products[:size] / lengths).astype(np.float32)


class Ranked:
    """Takes a column for each field of `Match`."""

    def __init__(self, *columns: NDArray[Any]) -> None:
        self._columns = columns

    def __len__(self) -> int:
        return len(self._columns[0])

    def top(self, most: int, among: Collection[int] | None = None) -> list[Match]:
        """Give this many decisions and as many approvals, so that neither crowds the other out."""
        keys, score, *_, is_approval = self._columns
        wanted = np.full(len(keys), True) if among is None else np.isin(keys, list(among))
        found: list[Match] = []
        for kind in (~is_approval, is_approval):
            rows = np.flatnonzero(wanted & kind)
            if len(rows) > most:
                rows = rows[score[rows] >= np.partition(score[rows], -most)[-most]]
            rows = rows[np.lexsort((-keys[rows], -score[rows]))[:most]]
            found += map(Match, *(column[rows].tolist() for column in self._columns))
        return found
