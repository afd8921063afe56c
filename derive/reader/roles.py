"""Decides what each letter is, from all the lines together: data, a function, a count, an index or a plain name.

Shapes are left to `inference`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from derive.reader.cursor import POSITION
from derive.reader.syntax import Node, items, spell, unbracketed
from derive.terms import ONE, SCALAR, Apply, Context, Entry, Sym

_INDEX_LETTERS = "ijklt"
_USUAL_DATA = frozenset((*"xyzuvertXY", r"\hat{y}", r"\hat{Y}", r"\hat{e}", r"\varepsilon", r"\epsilon"))
_USUAL_NUMBERS = frozenset((r"\lambda", r"\eta", r"\alpha"))


class Position(NamedTuple):
    """i + 1 is ("i", 1), and 3 is ("", 3)."""

    letter: str
    offset: int


class Indexed(NamedTuple):
    name: str
    positions: tuple[Position, ...]
    style: Literal["sub", "sup"]


class Use(NamedTuple):
    """One occurrence of a name: what it stands directly under, and the innermost sum or bar around it."""

    name: Node
    under: str
    binder: Node | None
    given: bool


def positions(script: str) -> tuple[Position, ...] | None:
    """The positions that a subscript could be: i, i+1, ij, i1 or i,j."""
    pieces = [script] if POSITION.fullmatch(script) else script.split(",") if "," in script else list(script)
    found = [POSITION.fullmatch(piece) for piece in pieces]
    if len(found) > 2 or not all(found):
        return None
    return tuple(Position(m[1], int(m[2] or 0)) if m[1] else Position("", int(m[0])) for m in found if m)


def head_of(node: Node) -> Node | None:
    """The name that `node` would define if it stood before :=."""
    if node.kind == "call" and node.args[0].kind == "name":
        parameters = [item.spelled for item in items(node.args[1])]
        return node.args[0] if all(parameters) and len(set(parameters)) == len(parameters) else None
    return node if node.spelled else None


def has_matrix_signs(node: Node) -> bool:
    return any(
        part.kind in ("transpose", "prime", "norm", "matrix") or part.font or (part.kind == "num" and part.sub)
        for part in node.walk()
    )


class Roles:
    def __init__(
        self,
        subjects: Sequence[Node],
        given: Sequence[Node],
        variables: Sequence[Node],
        known: Context,
        symbols: Iterable[Sym],
    ) -> None:
        self.uses: list[Use] = []
        self.bound: set[str] = set()
        self.sizes: dict[str, None] = {}
        self.from_zero: set[str] = set()
        self.named: set[str] = set()
        """Spellings that are declared or defined, and so are names whatever their scripts."""
        self.axes: dict[str, int] = {}
        """Declared names: 0 for a number, 1 for a vector and 2 for a matrix."""
        self.lengths: dict[str, int] = {}
        self.parameters: dict[str, tuple[str, ...]] = {}
        """The functions, with the names of their arguments where they are defined."""
        self.defined: set[str] = set()
        self.dependents: dict[str, list[Node]] = {}
        """The undefined E of ∂E/∂w, with its variables."""
        self.data: dict[str, int] = {}
        self.zero_based: set[tuple[str, int]] = set()
        self.iterates: set[str] = set()
        self.variables = {node.spelled for node in variables}
        self._inherit(known, symbols)
        for line in given:
            self._declare(line)
        for lines, is_given in ((subjects, False), (variables, False), (given, True)):
            for line in lines:
                self._visit(line, "", None, is_given)
        self.sizes = {size: None for size in self.sizes if size not in self.bound}
        self.indices = self.bound | (set(_INDEX_LETTERS) - self.sizes.keys())
        self._find_functions(given)
        self._find_indexed_data()
        self.plain = {use.name.spelled for use in self.uses if use.under not in ("call", "member")}
        self._find_bare_data()
        self.count = self._count_letter()
        self.euler = self._has_euler()

    def _inherit(self, known: Context, symbols: Iterable[Sym]) -> None:
        for symbol in symbols:
            self.named.add(symbol.name)
            axes = 0 if symbol.declared == SCALAR else 1 if symbol.declared.cols == ONE else 2
            self.axes[symbol.name] = max(axes, self.axes.get(symbol.name, 0))
            self.sizes.update(dict.fromkeys(letter for size in symbol.declared for letter in size.letters))
        self.parameters.update(dict.fromkeys(known.functions, ()))
        for definition in known.definitions:
            self.defined.add(definition.name)
            self.named.add(definition.name)
            if isinstance(definition.head, Apply):
                self.parameters[definition.name] = tuple(a.name for a in definition.head.args if isinstance(a, Sym))
            elif isinstance(definition.head, Entry):
                self.data[definition.name] = len(definition.head.indices)

    def _declare(self, line: Node) -> None:
        if line.kind == "maps":
            self.parameters.setdefault(line.args[0].spelled, ())
        elif line.kind == "member":
            *names, space = line.args
            sizes = space.args if space.text in "RS" else ()
            axes = 2 if space.text == "S" else len(sizes) - (len(sizes) == 2 and sizes[1].text == "1")
            for name in names:
                if not self._has_index_letter(name):
                    self.named.add(name.spelled)
                    self.axes[name.spelled] = axes
                    if axes == 1 and sizes[0].kind == "num" and sizes[0].text.isdigit():
                        self.lengths[name.spelled] = int(sizes[0].text)
        elif line.kind == "chain" and line.text[0] in "=≔":
            left, explicit = line.args[0], line.text[0] == "≔"
            if left.kind == "pow" and left.args[0].kind == "name" and left.args[1].text == "2":
                self.defined.add(left.args[0].spelled + "^{2}")
            elif (head := head_of(left)) is None:
                return
            elif left.kind == "call":
                if explicit:
                    self.parameters[head.spelled] = tuple(item.spelled for item in items(left.args[1]))
                    self.defined.add(head.spelled)
            elif head.kind == "bar" and not explicit and not any(part.kind == "sum" for part in line.args[1].walk()):
                return
            elif head.kind == "name" and self._has_index_letter(head):
                self.defined.add(head.text)
            else:
                self.defined.add(head.spelled)
                if explicit or head.kind == "bar" or not (head.sub.isdigit() and line.args[1].kind in ("num", "neg")):
                    self.named.add(head.spelled)

    @staticmethod
    def _has_index_letter(name: Node) -> bool:
        found = (positions(name.sub) or ()) + (positions(name.sup[1:-1]) or ())
        return any(place.letter and place.letter in _INDEX_LETTERS and not place.offset for place in found)

    def _visit(self, node: Node, under: str, binder: Node | None, given: bool) -> None:
        kind, args = node.kind, node.args
        if kind == "name":
            self.uses.append(Use(node, under, binder, given))
            if node.text == "I":
                self.sizes.update(dict.fromkeys(filter(str.isalpha, node.sub)))
        elif kind == "num":
            self.sizes.update(dict.fromkeys(filter(str.isalpha, node.sub)))
        elif kind == "sum":
            self.bound.add(node.text)
            if args[1].text == "0":
                self.from_zero.add(node.text or "i")
            self._visit(args[0], "", node, given)
            self._note_sizes(args[1:3])
        elif kind == "set" and node.text in "RS":
            self._note_sizes(args)
        elif kind == "bar" and node.spelled not in self.named:
            self._visit(args[0], "bar", node, given)
        elif kind == "call":
            self._visit(args[0], "call", binder, given)
            self._visit(args[1], "", binder, given)
        elif kind == "prime" and under == "call":
            self._visit(args[0], under, binder, given)
        elif kind == "derivative":
            self._visit(args[0], "derivative", binder, given)
            self._visit(args[1], "", None, given)
            self.variables.add(unbracketed(args[1]).spelled)
            body = args[0]
            while body.kind == "derivative":
                body = body.args[0]
            if node.sub == "above" or node.text == "nabla":
                others = self.dependents.setdefault(body.spelled if body.kind == "name" else "", [])
                others += [args[1]] if args[1].kind == "name" and args[1] not in others else []
        elif kind == "div":
            self._visit(args[0], "", binder, given)
            self._visit(args[1], "divisor", binder, given)
        elif kind == "pow":
            self._visit(args[0], "square" if args[1].text == "2" and args[1].kind == "num" else "pow", binder, given)
            self._visit(args[1], "", binder, given)
        elif kind != "bar":
            passed = under if under == "divisor" else "t" if node.text == "t" and kind == "transpose" else kind
            for arg in args:
                self._visit(arg, passed, binder, given)

    def _note_sizes(self, limits: Iterable[Node]) -> None:
        self.sizes.update({part.spelled: None for limit in limits for part in limit.walk() if part.kind == "name"})

    def _find_functions(self, given: Sequence[Node]) -> None:
        numbers = {use.name.spelled for use in self.uses if use.under not in ("call", "derivative", "maps")}
        heads = {
            line.args[0].args[0].spelled: line.args[0]
            for line in given
            if line.kind == "chain" and line.text[0] == "=" and line.args[0].kind == "call" and head_of(line.args[0])
        }
        for use in self.uses:
            name = use.name.spelled
            if use.under != "call" or name in self.parameters:
                continue
            if name in heads and name not in self.named and (name not in numbers or name[0].isupper() or len(name) > 8):
                self.parameters[name] = tuple(item.spelled for item in items(heads[name].args[1]))
                self.defined.add(name)
            elif not (
                name in numbers
                or name in self.named
                or name in self.sizes
                or name in self.variables
                or name in _USUAL_NUMBERS
                or name in ("n", "I")
                or (use.name.sub.isdigit() and use.name.text not in "fgh" and "phi" not in use.name.text)
                or (self._has_index_letter(use.name) and use.name.text not in "fgh" and "phi" not in use.name.text)
            ):
                self.parameters[name] = ()
        taken = self.named | self.defined | self.variables | self.parameters.keys() | {""}
        self.dependents = {name: on for name, on in self.dependents.items() if name not in taken and on}
        squares = {name[:-4] for name in self.defined if name.endswith("^{2}")}
        squares -= {use.name.spelled for use in self.uses if use.under != "square"} - self.named
        self.squares = {name for name in squares if name not in self.named}
        """Names such as R that occur only squared, where the square is defined."""

    def _scripts(self, name: Node) -> tuple[tuple[Position, ...], tuple[Position, ...]]:
        """The positions in the superscript, as in x^{(i)}, and in the subscript."""
        return (name.sup[:1] == "(" and positions(name.sup[1:-1])) or (), (name.sub and positions(name.sub)) or ()

    def _find_indexed_data(self) -> None:
        scripted = [
            use for use in self.uses if (use.name.sub or use.name.sup) and use.name.spelled not in self.parameters
        ]
        summed = {use.name.text for use in self.uses if use.binder and (use.under == "bar" or self._is_summed(use))}
        for use in scripted:
            found = sum(self._scripts(use.name), ())
            stepped = any(place.letter and place.offset for place in found)
            capital = use.name.text.isupper() and len(found) == 1 and found[0].letter in ("k", "l", "t")
            if (stepped or capital) and use.name.text not in summed and not (capital and use.name.text in self.axes):
                self.iterates.add(use.name.text)
        for use in scripted:
            if sum(place.letter in self.indices for place in sum(self._scripts(use.name), ())) == 2:
                self.data[use.name.text] = 2
        for use in scripted:
            if indexed := self.indexed(use.name):
                live = [(axis, place) for axis, place in enumerate(indexed.positions) if place.letter in self.indices]
                if live:
                    self.data.setdefault(indexed.name, len(indexed.positions))
                for axis, place in live:
                    if place.letter in self.from_zero and place.offset < 1 and self._starts_at_zero(use, place.letter):
                        self.zero_based.add((indexed.name, axis))
        spellings = {use.name.spelled for use in scripted}
        for name, length in self.lengths.items():
            if spell(name, "0") in spellings - self.named and spell(name, str(length)) not in spellings:
                self.zero_based.add((name, 0))
        self._with_intercept = {use.name.text for use in scripted if use.name.sub == "0"}

    def _is_summed(self, use: Use) -> bool:
        letters = {place.letter for place in sum(self._scripts(use.name), ())}
        return bool(letters & (self.bound if use.binder and use.binder.text else self.indices) - {""})

    @staticmethod
    def _starts_at_zero(use: Use, letter: str) -> bool:
        binder = use.binder
        return (
            binder is not None
            and binder.kind == "sum"
            and ((binder.text or "i") != letter or binder.args[1].text == "0")
        )

    def _axes(self, stem: str) -> int:
        own = self.axes.get(stem) or self.data.get(stem, 0)
        return own or (2 if len(stem) == 1 and self.axes.get(stem.upper()) == 2 else 0)

    def indexed(self, name: Node) -> Indexed | None:
        """`name` as an entry of some data, or None if its scripts are part of its name."""
        if not (name.sub or name.sup) or name.spelled in self.named or name.spelled in self.parameters:
            return None
        if name.text in self.iterates or (name.text == "I" and "I" not in self.named):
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
            return place.letter in self.indices or place.letter in self.sizes or place.letter in "nN"
        if (stem, axis) in self.zero_based:
            return True
        # β₁ beside β₀ is a name, like it, unless some β_j is summed.
        return place.offset > 0 and (stem in self.data or stem not in getattr(self, "_with_intercept", ()))

    def _find_bare_data(self) -> None:
        """Finds the data that shows no index, as in x̄ and Σxy."""
        loose = [use for use in self.uses if use.under != "call" and not self.indexed(use.name)]
        outside = {use.name.spelled for use in loose if not use.binder and not use.given}
        numbers = self.variables | self.sizes.keys() | self.indices - {"t"} | self.parameters.keys() | {"n", r"\pi"}
        numbers |= {name for name, axes in self.axes.items() if not axes} - _USUAL_DATA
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
                chosen = usual + known + [name for name in unseen if name not in self.plain_in_given] or names
            else:
                chosen = usual + known or unseen
            self.data.update({name: 1 for name in chosen if name not in self.data})

    @property
    def plain_in_given(self) -> set[str]:
        return {use.name.spelled for use in self.uses if use.given and not use.binder}

    def index_letters(self, node: Node) -> list[str]:
        """The indices that are free in `node`, in order."""
        if node.kind == "name":
            found = indexed.positions if (indexed := self.indexed(node)) else ()
            return [place.letter for place in found if place.letter in self.indices]
        if node.kind == "bar":
            return [] if node.sub != "outside" else self.index_letters(node.args[0])
        letters = [letter for arg in node.args for letter in self.index_letters(arg)]
        if node.kind == "entry":
            letters += [place.letter for place in positions(node.sub) or () if place.letter in self.indices]
        if node.kind == "sum":
            own = node.text or (letters[-1] if letters else "")
            letters = [letter for letter in letters if letter != own]
        return list(dict.fromkeys(letters))

    def _count_letter(self) -> str:
        """The letter for the number of data points: the limit of a sum over i, or the one that the formula uses."""
        binders = [use.binder for use in self.uses if use.binder and use.binder.kind == "sum"]
        for binder in binders:
            if binder.text in ("i", ""):
                for part in binder.args[2].walk():
                    if part.kind == "name" and part.spelled in self.sizes and part.spelled in ("n", "m", "N", "M"):
                        return part.spelled
        if "n" in self.plain or "n" in self.sizes:
            return "n"
        for letter in "NmM":
            uses = [use for use in self.uses if use.name.spelled == letter]
            taken = letter in self.variables or letter in self.defined or letter in self.data or self.axes.get(letter)
            slope = letter != "N" and any(use.binder and use.under != "divisor" for use in uses)
            if (uses or letter in self.sizes) and not taken and not slope and (binders or self.data):
                self.parameters.pop(letter, None)
                return letter
        return "n"

    def _has_euler(self) -> bool:
        uses = [use for use in self.uses if use.name.text == "e"]
        if "e" in self.named or "e" in self.defined or "e" in self.variables or "e" in self.data:
            return False
        if any(use.name.sub or use.name.font or use.under in ("transpose", "prime", "norm") for use in uses):
            return False
        return any(use.under in ("pow", "square", "t") or use.name.sup for use in uses)
