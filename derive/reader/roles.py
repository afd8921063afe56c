"""Decides what each letter is, from all the lines together: data, a function, a count, an index or a plain name.

Shapes are left to `inference`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from derive.reader.conventions import families, has_euler, has_kronecker, has_unit_vectors
from derive.reader.positions import INDEX_LETTERS, Position, position, positions
from derive.reader.syntax import Node, items, spell, unbracketed
from derive.reader.usage import Usage, Use, has_index_letter, has_matrix_signs, head_of
from derive.terms import Context, Sym

LOSSES = (r"\math", r"\ell", *"EJLSQ")
"""How the name of a loss begins."""
_USUAL_DATA = frozenset((*"xyzuvertXY", r"\hat{y}", r"\hat{Y}", r"\hat{e}", r"\varepsilon", r"\epsilon"))
_USUAL_FUNCTIONS = frozenset((*"fgh", r"\phi", r"\varphi", r"\psi", r"\ell"))
_USUAL_NUMBERS = frozenset((r"\lambda", r"\eta", r"\alpha"))


class Indexed(NamedTuple):
    name: str
    positions: tuple[Position, ...]
    style: Literal["sub", "sup"]


class Roles(Usage):
    def __init__(
        self,
        subjects: Sequence[Node],
        given: Sequence[Node],
        variables: Sequence[Node],
        known: Context,
        symbols: Iterable[Sym],
        values: Iterable[str],
    ) -> None:
        super().__init__(subjects, given, variables, known, symbols)
        self.indices = self.bound | (INDEX_LETTERS - self.sizes.keys())
        # The r of ∂/∂x_r.
        self.indices |= {
            name[-1] for name in self.variables if re.fullmatch(r".+_[a-z]", name) and self._has_entries(name[:-2])
        } - self.sizes.keys()
        self.plain = {use.name.spelled for use in self.uses if use.under not in ("call", "member")}
        self.zero_based: set[tuple[str, int]] = set()
        """Data, with an axis, that the author counts from 0."""
        self.iterates: set[str] = set()
        """The letters of x_k and x_{k+1}, which are names and no data."""
        self.has_claims = any(subject.kind == "chain" for subject in subjects)
        self.whole = {
            *self.axes,
            *[use.name.spelled for use in self.uses if not use.binder or use.under == "transpose"],
        }
        """The names that are not only seen entry by entry."""
        self.with_intercept = {use.name.text for use in self.uses if use.name.sub == "0"}
        unsquared = {use.name.spelled for use in self.uses if use.under != "square"} | self.named
        self.squares = {name[:-4] for name in self.defined if name.endswith("^{2}")} - unsquared
        """Names such as R that occur only squared, where the square is defined."""
        self._settled: dict[tuple[str, str, str], Indexed | None] | None = None
        """What `indexed` has answered, once no role can change any more."""
        self._find_functions(given, set(values))
        self._find_differentiated_entries()
        self._find_indexed_data()
        self._find_bare_data()
        self.count = self._count_letter()
        self.euler = has_euler(self)
        self.kronecker = has_kronecker(self)
        self.unit_vectors = has_unit_vectors(self)
        self.families = families(self)
        self._settled = {}

    def _has_entries(self, stem: str) -> bool:
        return any(use.name.text == stem and (not use.name.sub or use.name.sub in self.indices) for use in self.uses)

    def _find_functions(self, given: Sequence[Node], values: set[str]) -> None:
        values |= {use.name.spelled for use in self.uses if use.under not in ("call", "derivative", "maps")}
        for line in given:
            left = line.args[0] if line.kind == "chain" and line.text[0] == "=" and not line.sub else line
            if left.kind == "call" and (head := head_of(left)) and head.spelled not in {*self.named, *self.parameters}:
                name = head.spelled
                if not any(part.kind == "name" for part in line.args[-1].walk()):
                    # f(a) = 0 is a condition.
                    continue
                if name not in values or left.args[1].kind == "tuple" or name.startswith((*LOSSES, *"fgh")):
                    self.parameters[name] = tuple(item.spelled for item in items(left.args[1]))
                    self.defined.add(name)
        values |= {*self.matrices, *self.named, *self.sizes, *self.variables, *_USUAL_NUMBERS, "n", "I"}
        for called in (use.name for use in self.uses if use.under == "call"):
            # β₁(…) and v_i(…) are a coefficient and a weight, but f₁(…) and φ_j(…) are functions.
            numbered = (called.sub.isdigit() or has_index_letter(called)) and called.text not in _USUAL_FUNCTIONS
            if called.spelled not in values and not numbered:
                self.parameters.setdefault(called.spelled, ())

    def _scripts(self, name: Node) -> tuple[tuple[Position, ...], tuple[Position, ...]]:
        """The positions in the superscript, as in x^{(i)}, and in the subscript."""
        below = (name.sub and positions(name.sub)) or ()
        if len(below) == 2 and name.sub[0].isdigit() and self._is_strided(name.text):
            below = (doubled,) if (doubled := position(name.sub)) else below
        return (name.sup[:1] == "(" and positions(name.sup[1:-1])) or (), below

    def _is_strided(self, stem: str) -> bool:
        """Whether x_{2i} is at 2i, as it is beside x_i or x_{2i−1}, and not the second predictor, beside x_{1i}."""
        found = [positions(use.name.sub) or () for use in self.uses if use.name.text == stem]
        is_numbered = any(len(each) == 2 and each[0] == Position("", 1) for each in found)
        is_listed = any(len(each) == 1 and each[0].letter in self.indices for each in found)
        return is_listed and not is_numbered and self.axes.get(stem, self.axes.get(stem.upper(), 0)) < 2

    def _find_differentiated_entries(self) -> None:
        """The w₁ of ∂/∂w₁ ‖w‖² and the a₁₁ of ∂/∂a₁₁ tr A are entries of what the body holds."""
        for derivative in self.derivatives:
            by = unbracketed(derivative.args[1])
            if by.kind != "name" or not re.fullmatch("[1-9]{1,2}", by.sub) or by.text in self.with_intercept:
                continue
            body = [derivative.args[0]]
            body += [self.equations[part.spelled] for part in body[0].walk() if part.spelled in self.equations]
            names = {part.spelled for each in body for part in each.walk()}
            if by.spelled in names or by.spelled in self.named:
                continue
            if len(by.sub) == 2 and by.text.upper() in names:
                self.data[by.text] = 2
            elif by.text in names and any(map(has_matrix_signs, body)) and not by.text.isupper():
                self.data[by.text] = 1

    def _find_indexed_data(self) -> None:
        scripted = [
            use for use in self.uses if (use.name.sub or use.name.sup) and use.name.spelled not in self.parameters
        ]
        summed = {use.name.text for use in self.uses if use.binder and (use.under == "bar" or self._is_summed(use))}
        for use in scripted:
            found = sum(self._scripts(use.name), ())
            stepped = any(place.letter not in ("", "i", "j") and place.offset for place in found)
            capital = use.name.text.isupper() and len(found) == 1 and found[0].letter in ("k", "l", "t")
            if (
                (stepped or capital)
                and use.name.text not in summed
                and not (capital and use.name.text in {*self.axes, *self.defined})
            ):
                self.iterates.add(use.name.text)
        for use in scripted:
            if sum(place.letter in self.indices for place in sum(self._scripts(use.name), ())) == 2:
                self.data[use.name.text] = 2
        ranges: dict[tuple[str, int], set[tuple[Node, ...]]] = {}
        for use in scripted:
            indexed = self.indexed(use.name)
            for axis, place in enumerate(indexed.positions) if indexed else ():
                if indexed and place.letter in self.indices:
                    self.data.setdefault(indexed.name, len(indexed.positions))
                    ranges.setdefault((indexed.name, axis), set()).update(self._limits(use, place))
        self._find_zero_based(ranges)

    def _find_zero_based(self, ranges: dict[tuple[str, int], set[tuple[Node, ...]]]) -> None:
        averaged = {use.name.text for use in self.uses if use.binder and use.binder.kind == "bar"}
        for (name, axis), limits in ranges.items():
            # In a claim, x₀ can be a further point. A function's argument, a vector and a mean need a first entry.
            is_whole = (name in self.whole or self.data[name] == 2) and len({upper for _, upper in limits}) == 1
            has_mean = name in averaged and [upper.kind for _, upper in limits] == ["add"]
            # A vector of length n is counted from 0 only by a sum to n − 1.
            ends = [upper for lower, upper in limits if lower.text == "0"]
            if self.has_claims and name in self.lengths and not any(_is_last(end, self.lengths[name]) for end in ends):
                continue
            if ends and (is_whole or has_mean or not self.has_claims):
                self.zero_based.add((name, axis))
        spellings = {use.name.spelled for use in self.uses}
        for name, length in self.lengths.items():
            if (
                length.text.isdigit()
                and spell(name, "0") in spellings - self.named
                and spell(name, length.text) not in spellings
            ):
                self.zero_based.add((name, 0))

    def _is_summed(self, use: Use) -> bool:
        letters = {place.letter for place in sum(self._scripts(use.name), ())}
        return bool(letters & (self.bound if use.binder and use.binder.text else self.indices) - {""})

    def _limits(self, use: Use, place: Position) -> list[tuple[Node, ...]]:
        """The written limits of the sums that may bind an index."""
        own = use.binder and use.binder.kind == "sum" and (use.binder.text or "i") == place.letter
        sums = [use.binder] if use.binder and own else [each for each in self.sums if each.text == place.letter]
        return [each.args[1:3] for each in sums if use.binder and each.args[2].kind != "none" and place.offset < 1]

    def _axes(self, stem: str) -> int:
        own = self.axes.get(stem) or self.data.get(stem, 0)
        return own or (2 if len(stem) == 1 and self.axes.get(stem.upper()) == 2 else 0)

    def indexed(self, name: Node) -> Indexed | None:
        """`name` as an entry of some data, or None if its scripts are part of its name."""
        if not (name.sub or name.sup):
            return None
        known, key = {} if self._settled is None else self._settled, (name.text, name.sub, name.sup)
        if key not in known:
            known[key] = self._as_entry(name)
        return known[key]

    def _as_entry(self, name: Node) -> Indexed | None:
        if (spelled := name.spelled) in self.named or spelled in self.parameters:
            return None
        if name.text in self.iterates or (name.text == "I" and "I" not in self.named and name.sub not in self.bound):
            return None
        above, below = self._scripts(name)
        stem = spell(name.text, sup="" if above else name.sup)
        axes = self._axes(stem)
        if len(name.sub) == 2 and name.sub.isdigit() and axes == 2:
            below = tuple(Position("", int(digit)) for digit in name.sub)
        found = above + below
        live = [place for place in found if place.letter in self.indices]
        style: Literal["sub", "sup"] = "sup" if above else "sub"
        if found and len(found) <= 2 and (below or not name.sub):
            if len(live) == len(found):
                return Indexed(stem, found, style)
            own = stem in self.data or stem in self.axes or len(found) == 2
            if own and len(found) <= axes and all(self._is_position(stem, *each) for each in enumerate(found)):
                return Indexed(stem, found, style)
        if above and above[0] in live:
            return Indexed(spell(name.text, name.sub), above, style)
        if len(live) == 1 and len(below) == 2 and not above:
            other = below[1 - below.index(live[0])]
            if not other.letter:
                return Indexed(spell(name.text, str(other.offset), name.sup), tuple(live), style)
        return None

    def _is_position(self, stem: str, axis: int, place: Position) -> bool:
        if place.letter:
            return place.letter in self.indices or place.letter in self.sizes or place.letter in ("n", "N")
        if (stem, axis) in self.zero_based:
            return True
        # β₁ beside β₀ is a name, like it, unless some β_j is summed.
        if not place.offset:
            return stem in self.data and (stem in ("x", "y") or any(each.args[1].text == "0" for each in self.sums))
        return stem in self.data or stem not in self.with_intercept

    def _find_bare_data(self) -> None:
        """Finds the data that shows no index, as in x̄ and Σxy."""
        loose = [use for use in self.uses if use.under != "call" and not self.indexed(use.name)]
        outside = {use.name.spelled for use in loose if not use.binder and not use.given}
        numbers = self.variables | self.sizes.keys() | self.indices - {"t"} | self.parameters.keys() | {"n", r"\pi"}
        numbers |= {name for name, axes in self.axes.items() if not axes} - _USUAL_DATA
        declared = {use.name.spelled for use in loose if not use.binder and use.given}
        inside: dict[int, tuple[Node, list[str]]] = {}
        for use in loose:
            if use.under == "bar":
                self.data.setdefault(
                    use.name.spelled if use.name.sub.isdigit() else spell(use.name.text, sup=use.name.sup), 1
                )
            elif use.binder and use.name.spelled not in numbers and not (use.name.text == "e" and use.under == "pow"):
                inside.setdefault(id(use.binder), (use.binder, []))[1].append(use.name.spelled)
        for binder, names in inside.values():
            if (binder.kind == "sum" and binder.text) or self.index_letters(binder.args[0]) or has_matrix_signs(binder):
                continue
            usual = [name for name in names if name in _USUAL_DATA and name not in outside]
            unseen = [name for name in names if name not in outside and name not in self.defined]
            known = [name for name in names if name in self.data or self.axes.get(name) == 1]
            if binder.kind == "bar":
                chosen = usual + known + [name for name in unseen if name not in declared] or names
            else:
                chosen = usual + known or unseen
            self.data.update({name: 1 for name in chosen if name not in self.data})

    def index_letters(self, node: Node) -> list[str]:
        """The indices that are free in `node`, in order."""
        if node.kind == "name":
            found = indexed.positions if (indexed := self.indexed(node)) else ()
            return [letter for place in found for letter in place.letters if letter in self.indices]
        if node.kind == "bar":
            return [] if node.sub != "outside" else self.index_letters(node.args[0])
        letters = [letter for arg in node.args for letter in self.index_letters(arg)]
        if node.kind == "entry":
            letters += [place.letter for place in positions(node.sub) or () if place.letter in self.indices]
        if node.kind == "sum":
            own = node.text or (letters[-1] if letters else "")
            letters = [letter for letter in letters if letter != own]
        return list(dict.fromkeys(letters))

    def counts_from_zero(self, body: Node, index: str) -> bool:
        entries = filter(None, (self.indexed(part) for part in body.walk() if part.kind == "name"))
        return any(
            (each.name, axis) in self.zero_based
            for each in entries
            for axis, place in enumerate(each.positions)
            if place.letter == index
        )

    def is_free_somewhere(self, index: str) -> bool:
        return any(not use.binder and not use.given and index in self.index_letters(use.name) for use in self.uses)

    def _count_letter(self) -> str:
        """The letter for the number of data points: the limit of a sum over i, or the one that the formula uses."""
        sums = [use.binder for use in self.uses if use.binder and use.binder.kind == "sum" and self.indexed(use.name)]
        limits = [(each.text, part.spelled) for each in sums for part in each.args[2].walk()]
        by_i = [letter for index, letter in limits if index in ("i", "") and letter in ("n", "m", "N", "M")]
        # Beside a sum over i to m, the n of a vector or a matrix is the number of features.
        has_features = 2 in self.data.values() or self.whole & self.data.keys()
        if by_i and (has_features or all(letter != "n" for _, letter in limits)):
            return by_i[0]
        if "n" in self.bound:
            return next((letter for index, letter in limits if index == "n" and letter in self.sizes), "N")
        if "n" in self.plain or "n" in self.sizes:
            return "n"
        for letter in "NmM":
            uses = [use for use in self.uses if use.name.spelled == letter]
            taken = letter in self.variables or letter in self.defined or letter in self.data or self.axes.get(letter)
            slope = letter != "N" and any(use.binder and use.under != "divisor" for use in uses)
            if (uses or letter in self.sizes) and not taken and not slope and (self.sums or self.data):
                self.parameters.pop(letter, None)
                return letter
        return "n"


def _is_last(end: Node, length: Node) -> bool:
    """Whether the positions from 0 to `end` are `length` in number."""
    (letters, constant), (own_letters, own_constant) = _size(end), _size(length)
    return letters == own_letters and constant + 1 == own_constant


def _size(node: Node) -> tuple[list[Node], int]:
    """n − 1 as its letters and its constant."""
    letters, constant = [], 0
    for term in node.args if node.kind == "add" else (node,):
        sign, number = (-1, term.args[0]) if term.kind == "neg" else (1, term)
        if number.kind == "num" and number.text.isdigit():
            constant += sign * int(number.text)
        else:
            letters.append(term)
    return letters, constant
