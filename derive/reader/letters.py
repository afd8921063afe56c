"""Turns names, numbers, sums and bars into terms: all that depends on which indices are bound.

Data is counted from 1, so a sum from 0 over data is shifted by one, along with each use of its index.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import replace
from fractions import Fraction
from itertools import count as counter
from typing import Literal

from derive import terms as t
from derive.reader.positions import Position, positions
from derive.reader.roles import Roles
from derive.reader.sizes import dim_of, shifted
from derive.reader.syntax import NONE, Node, Unreadable, branch, spell
from derive.reader.usage import has_matrix_signs

_LETTER = re.compile(r"\\[a-z]+(?:\{[^}]*\})?|[A-Za-z]'?")
_DERIVATIVE_OR_NAME = r"if this is a derivative, write it with \frac{d}{dx}; if it is a name, declare it"


class Letters(ABC):
    def __init__(self, roles: Roles) -> None:
        self.roles = roles
        self.unknowns = counter()
        self.plural: set[str] = set()
        self.shifts: dict[str, int | None] = {}
        """For each bound index, what was added to count from 1; None where no range is shown."""
        self.bare: t.Sym | None = None
        """The index that data takes where it shows none."""

    @abstractmethod
    def term(self, node: Node) -> t.Term: ...

    def unknown(self) -> t.Dim:
        return t.Dim.of(f"?{next(self.unknowns)}")

    def size(self, node: Node) -> t.Dim:
        size = dim_of(self.term(node))
        if size is None or not (size.letters or size.constant > 0):
            raise Unreadable("a size is a letter, a whole number, or a sum of these", node.at)
        return size

    def _num(self, node: Node) -> t.Term:
        if node.text == "1" and (node.sub or node.font):
            size = self._sizes(node)[0]
            self.plural.update(size.letters)
            return t.Ones(size)
        if node.text == "0" and (node.sub or node.font):
            return t.Zero(t.Shape(self.unknown(), self.unknown()))
        if node.sub:
            raise Unreadable("a number takes no subscript", node.at)
        return t.Num(Fraction(node.text), "" if node.text.isdigit() else node.text)

    def _sizes(self, node: Node) -> list[t.Dim]:
        """The sizes in the subscript of 1_n or I_{n×n}."""
        if not node.sub:
            return [self.unknown()]
        sizes = [positions(part.strip("()")) for part in node.sub.split("×")]
        dims = [
            t.Dim((p.letter,) if p.letter else (), p.offset)
            for found in sizes
            if found and len(found) == 1 and not found[0].multiples
            for p in found
        ]
        if len(dims) != len(sizes) or dims[1:] not in ([], [dims[0] if node.kind == "name" else t.ONE]):
            raise Unreadable("this subscript is not a size", node.at)
        return dims

    def _name(self, node: Node) -> t.Term:
        roles, name = self.roles, node.spelled
        if (node.text == "e" and roles.unit_vectors) or (node.text == r"\delta" and roles.kronecker):
            return self._of_identity(node)
        if indexed := roles.indexed(node):
            places = tuple(self._position(indexed.name, *each) for each in enumerate(indexed.positions))
            return t.Entry(t.Sym(indexed.name, font=node.font), places, indexed.style)
        if name in self.shifts:
            return shifted(t.Sym(name), -(self.shifts[name] or 0))
        if name not in roles.named:
            if node.text == "I" and not node.sup and "I" not in roles.defined:
                return t.Identity(self._sizes(node)[0], bool(node.sub))
            if (name == "e" and roles.euler) or (name == r"\pi" and name not in roles.variables):
                return t.Const("e" if name == "e" else "pi")
            if node.sup == r"\dagger" or (node.sup == "+" and node.text.isupper()):
                raise Unreadable("the pseudo-inverse is not read: define it with :=", node.at)
            if exponent := self._bracketed_exponent(node):
                return t.Pow(self._name(replace(node, sup="")), exponent)
            if node.text.startswith(r"\dot") or node.sub in roles.parameters.get(node.text, ()):
                raise Unreadable(_DERIVATIVE_OR_NAME, node.at)
            if node.text == "D" and node.sub in roles.plain - roles.indices - roles.sizes.keys() - {roles.count}:
                raise Unreadable(_DERIVATIVE_OR_NAME, node.at)
        if (node.sub or node.sup) and not self.shifts.keys().isdisjoint(_LETTER.findall(node.sub + node.sup)):
            raise Unreadable("a position is read only as i, i + 1, 2i − 1, n − i, ij or i,j", node.at)
        symbol = t.Sym(name, font=node.font)
        if self.bare and (roles.data.get(name) == 1 or roles.axes.get(name) == 1):
            return t.Entry(symbol, (self.bare,), "bare")
        return symbol

    def _of_identity(self, node: Node) -> t.Term:
        """Kronecker's δ_ij, or the unit vector e_i."""
        found = positions(node.sub) or ()
        letters = {letter for place in found for letter in place.letters} - {""}
        from_zero = Position("", 0) in found or any(each.args[1].text == "0" for each in self.roles.sums)
        if from_zero or not letters <= self.roles.indices | self.roles.sizes.keys():
            raise Unreadable(f"{node.spelled} is read only with indices that count from 1", node.at)
        places = tuple(self._position("", *each) for each in enumerate(found))
        return t.Unit(places[0], self.unknown()) if len(places) == 1 else t.Entry(t.Identity(self.unknown()), places)

    def _bracketed_exponent(self, node: Node) -> t.Term | None:
        """The n − 1 of x^{(n−1)}, where x is a plain number."""
        found = positions(node.sup[1:-1]) if node.sup[:1] == "(" else None
        if not found or found[0].multiples:
            return None
        is_plain = spell(node.text, node.sub) in self.roles.plain and found[0].letter not in ("", *self.roles.indices)
        if not is_plain and not (node.text == "e" and self.roles.euler):
            return None
        letter, offset, _ = found[0]
        return shifted(self._name(Node("name", node.at, letter)) if letter else t.NOUGHT, offset)

    def _position(self, name: str, axis: int, place: Position) -> t.Term:
        letter, offset, multiples = place
        from_zero = (name, axis) in self.roles.zero_based
        if multiples:
            offset += from_zero - sum(factor * (self.shifts.get(each) or 0) for each, factor in multiples)
            return t.add(*[t.mul(t.num(factor), t.Sym(each)) for each, factor in multiples], t.num(offset))
        if letter not in self.roles.indices:
            return shifted(t.Sym(letter) if letter else t.NOUGHT, offset + from_zero)
        shift = self.shifts.get(letter)
        return shifted(t.Sym(letter), offset if shift is None else offset - shift + from_zero)

    def _entry(self, node: Node) -> t.Term:
        found = (
            tuple(Position("", int(d)) for d in node.sub)
            if len(node.sub) == 2 and node.sub.isdigit()
            else positions(node.sub)
        )
        if not found or any(
            p.letter and p.letter not in self.roles.indices and p.letter not in self.roles.sizes for p in found
        ):
            raise Unreadable("this subscript is not a position", node.at)
        bare, self.bare = self.bare, None
        base, self.bare = self.term(node.args[0]), bare
        return t.Entry(base, tuple(self._position("", *each) for each in enumerate(found)))

    def _bound(self, body: Node, index: str, shift: int | None, bare: bool) -> t.Term:
        outer = self.shifts, self.bare
        self.shifts = self.shifts | {index: shift}
        self.bare = t.Sym(index) if bare and not has_matrix_signs(body) else None
        term = self.term(body)
        self.shifts, self.bare = outer
        return term

    def _fresh_index(self, body: Node) -> str:
        taken = {*self.roles.index_letters(body), *[part.spelled for part in body.walk()]}
        return t.fresh_index([t.Sym(name) for name in taken]).name

    def _sum(self, node: Node) -> t.Term:
        body, lower, upper, skip = node.args
        letters = self.roles.index_letters(body)
        index = node.text
        # In Σ_{i≠j} and Σ_{i<j} both indices run, unless j is bound already or stands for one point elsewhere.
        for other in [part.spelled for limit in (node.args[1:] if node.sub else (skip,)) for part in limit.walk()]:
            if (
                other in letters
                and other != index
                and other not in self.shifts
                and not self.roles.is_free_somewhere(other)
            ):
                ends = (NONE, NONE) if node.sub else (lower, upper)
                return self._sum(branch("sum", node.at, node, *ends, NONE, text=other))
        if not index:
            choices = [letter for letter in letters if letter not in self.shifts] or letters
            if len(choices) > 1 and "i" not in choices:
                raise Unreadable(f"this sum could run over {' or '.join(choices)}: write its index", node.at)
            index = "i" if "i" in choices else choices[0] if choices else self._fresh_index(body)
        if any(index == part.spelled for limit in node.args[1:] for part in limit.walk()):
            raise Unreadable(f"{index} is both the index of this sum and in its limits", node.at)
        shift = None if lower is upper is NONE else int(lower.text == "0" and self.roles.counts_from_zero(body, index))
        first = t.UNITY if lower is NONE else shifted(self.term(lower), shift or 0)
        last = t.count(self.unknown()) if upper is NONE else shifted(self.term(upper), shift or 0)
        skipped = None if skip is NONE else shifted(self.term(skip), shift or 0)
        style: Literal["full", "index", "bare"] = "full" if shift is not None else "index" if node.text else "bare"
        inside = self._bound(body, index, shift, bare=not letters)
        return t.Sum(inside, t.Sym(index), first, last, skipped, style)

    def _bar(self, node: Node) -> t.Term:
        if node.spelled in self.roles.named:
            return t.Sym(node.spelled, font=node.args[0].font)
        body = node.args[0]
        last = t.count(self.unknown())
        if node.sub == "outside" and body.kind == "name":
            if self.roles.data.get(body.text) == 2 and len(positions(body.sub) or ()) == 1:
                index = self._fresh_index(body)
                place = self._position(body.text, 1, (positions(body.sub) or ())[0])
                return t.Mean(t.Entry(t.Sym(body.text), (t.Sym(index), place)), t.Sym(index), t.UNITY, last)
            if len(ends := positions(body.sub) or ()) == 1 and ends[0].letters == [self.roles.count]:
                body, last = replace(body, sub=""), self._position("", 0, ends[0])
            elif not body.sub.isdigit() or self.roles.indexed(body):
                raise Unreadable(
                    "a bar with this subscript is not the mean of all the data: define it with :=", node.at
                )
        letters = self.roles.index_letters(body)
        if len(letters) > 1:
            raise Unreadable(f"this mean could run over {' or '.join(letters)}", node.at)
        index = letters[0] if letters else self._fresh_index(body)
        if body.kind == "name" and not letters and not self.roles.indexed(body):
            inside: t.Term = t.Entry(t.Sym(body.spelled, font=body.font), (t.Sym(index),), "bare")
        else:
            inside = self._bound(body, index, None, bare=not letters)
        return t.Mean(inside, t.Sym(index), t.UNITY, last)
