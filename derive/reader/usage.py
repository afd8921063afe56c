"""Collects how the lines use each name, and what they declare about it. `roles` draws the conclusions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from derive.reader.positions import INDEX_LETTERS, positions
from derive.reader.syntax import NONE, Node, items, unbracketed
from derive.terms import ONE, SCALAR, Apply, Context, Entry, Sym


class Use(NamedTuple):
    """One occurrence of a name: what it stands directly under, and the innermost sum or bar around it."""

    name: Node
    under: str
    binder: Node | None
    given: bool


def unscripted(node: Node) -> tuple[str, str]:
    """The stem and the subscript of m_n or x̄_n."""
    if node.kind == "bar" and node.args[0].kind == "name":
        return rf"\bar{{{node.args[0].text}}}", node.args[0].sub
    return (node.text, node.sub) if node.kind == "name" and not node.sup else ("", "")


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


def has_index_letter(name: Node) -> bool:
    found = (positions(name.sub) or ()) + (positions(name.sup[1:-1]) or ())
    return any(place.letter in INDEX_LETTERS and not place.offset for place in found)


class Usage:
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
        self.matrices: set[str] = set()
        self.sums: list[Node] = []
        self.derivatives: list[Node] = []
        self.products: list[Node] = []
        self.equations: dict[str, Node] = {}
        """The given lines that have a name on their left."""
        self.named: set[str] = set()
        """Spellings that are declared or defined, and so are names whatever their scripts."""
        self.axes: dict[str, int] = {}
        """Declared names: 0 for a number, 1 for a vector and 2 for a matrix."""
        self.lengths: dict[str, Node] = {}
        """Declared vectors, with their lengths."""
        self.parameters: dict[str, tuple[str, ...]] = {}
        """The functions, with the names of their arguments where they are defined."""
        self.defined: set[str] = set()
        self.data: dict[str, int] = {}
        """The data, with its number of indices."""
        self.variables = {node.spelled for node in variables}
        self._inherit(known, symbols)
        for line in given:
            self._declare(line)
        for lines, is_given in ((subjects, False), (variables, False), (given, True)):
            for line in lines:
                self._visit(line, "", None, is_given)
        self.sizes = {size: None for size in self.sizes if size not in self.bound}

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
                if not has_index_letter(name):
                    self.named.add(name.spelled)
                    self.axes[name.spelled] = axes
                    if axes == 1:
                        self.lengths[name.spelled] = sizes[0]
        elif line.kind == "chain" and line.text[0] in "=≔" and not line.sub:
            left, explicit = line.args[0], line.text[0] == "≔"
            if left.kind == "pow" and left.args[0].kind == "name" and left.args[1].text == "2":
                self.defined.add(left.args[0].spelled + "^{2}")
            elif (head := head_of(left)) is None or (head.text == "I" and not explicit):
                return
            elif left.kind == "call":
                if explicit:
                    self.parameters[head.spelled] = tuple(item.spelled for item in items(left.args[1]))
                    self.defined.add(head.spelled)
            elif head.kind == "bar" and not explicit and not any(part.kind == "sum" for part in line.args[1].walk()):
                return
            elif head.kind == "name" and has_index_letter(head):
                self.defined.add(head.text)
            else:
                self.defined.add(head.spelled)
                self.equations.setdefault(head.spelled, line)
                if explicit or head.kind == "bar" or not (head.sub.isdigit() and line.args[1].kind in ("num", "neg")):
                    self.named.add(head.spelled)

    def _visit(self, node: Node, under: str, binder: Node | None, given: bool) -> None:
        kind, args = node.kind, node.args
        if kind == "name":
            self.uses.append(Use(node, under, binder, given))
            if node.text == "I":
                self.sizes.update(dict.fromkeys(filter(str.isalpha, node.sub)))
        elif kind == "num":
            self.sizes.update(dict.fromkeys(filter(str.isalpha, node.sub)))
        elif kind == "sum":
            self.bound |= {node.text} - {""}
            self.sums.append(node)
            self._visit(args[0], "", node, given)
            self._note_sizes(() if node.sub else args[1:3])
        elif kind == "set" and node.text in "RS":
            self._note_sizes(args)
        elif kind == "bar" and node.spelled not in self.named:
            self._visit(args[0], "bar", node, given)
        elif kind == "call":
            self._visit(args[0], "call", binder, given)
            self._visit(args[1], "", binder, given)
        elif kind in ("prime", "pow") and under == "call":
            self._visit(args[0], under, binder, given)
        elif kind == "derivative":
            self._visit(args[0], "derivative", binder, given)
            self._visit(args[1], "", None, given)
            by = unbracketed(args[1])
            self.variables.add((by.args[0] if by.kind == "pow" else by).spelled)
            self.derivatives.append(node)
        elif kind == "div":
            self._visit(args[0], "", binder, given)
            self._visit(args[1], "divisor", binder, given)
        elif kind == "pow":
            self._visit(args[0], "square" if args[1].text == "2" and args[1].kind == "num" else "pow", binder, given)
            self._visit(args[1], "", binder, given)
        elif kind != "bar":
            if kind == "mul":
                self.products.append(node)
            if kind in ("mul", "norm"):
                self._note_matrices(args, in_norm=kind == "norm")
            passed = under if under == "divisor" else "t" if node.text == "t" and kind == "transpose" else kind
            for arg in args:
                self._visit(arg, passed, binder, given)

    def _note_matrices(self, factors: Sequence[Node], in_norm: bool = False) -> None:
        """The W of rᵀW(y − Xw) and the Γ of ‖Γ(w − w₀)‖ are no functions."""
        for before, factor in pairwise((NONE, *factors)):
            while factor.kind in ("pow", "transpose"):
                factor = factor.args[0]
            name = factor.args[0].text if factor.kind == "call" else ""
            is_capital, after_row = name.lstrip("\\")[:1].isupper(), before.kind in ("transpose", "prime")
            in_norm = in_norm and is_capital and factor.args[1].args[0].kind == "add"
            if in_norm or (after_row and (is_capital or name in ("x", "y"))):
                self.matrices.add(factor.args[0].spelled)

    def _note_sizes(self, limits: Iterable[Node]) -> None:
        self.sizes.update({part.spelled: None for limit in limits for part in limit.walk() if part.kind == "name"})
