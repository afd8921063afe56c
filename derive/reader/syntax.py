"""The syntax tree: what a formula shows, before anything is known about its letters.

Whether `w(x+1)` is a product, `x_k` is data or a prime is a transpose is left to `roles` and `meaning`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from derive.errors import InputError

MAX_LENGTH = 20_000
MAX_NESTING = 60
MAX_DEPTH = 64
MAX_DIGITS = 1_000
_SHOWN = 60


class Unreadable(InputError):
    """A formula that cannot be read: `problem` says why, and `at` is the offset of the place in `source`."""

    def __init__(self, problem: str, at: int, source: str = "") -> None:
        super().__init__(problem, at)
        self.problem, self.at, self.source = problem, at, source

    def __str__(self) -> str:
        if not self.source.strip():
            return self.problem
        start = max(0, self.at - _SHOWN)
        line = "".join(char if char.isprintable() else " " for char in self.source[start : self.at + _SHOWN])
        return f"{self.problem}\n  {line}\n  {' ' * (self.at - start)}^"


@dataclass(frozen=True)
class Reading:
    """One way through the ambiguities of notation. The defaults are the standard reading.

    `sums`: a sum ends at the next + or −, or with the last term that has its index, or with the whole side.
    `operators`: d/dx and log take a product, or one factor, or (d/dx only) the whole side.
    `slash`: a/bc is refused, or is a/(bc), or is (a/b)c.
    `layout`: the derivative of an m-vector by a p-vector is p×m; or m×p; or m×p even for a number, m = 1.
    `power_t`: x^t is a power, even where t is nothing else.
    `values`: names that are known to be no functions.
    `oblong`: capitals that are known to be matrices, and not square.
    """

    sums: Literal["term", "index", "side"] = "term"
    operators: Literal["product", "factor", "side"] = "product"
    slash: Literal["refuse", "under", "beside"] = "refuse"
    layout: Literal["gradient", "jacobian", "rows"] = "gradient"
    power_t: bool = False
    values: frozenset[str] = frozenset()
    oblong: frozenset[str] = frozenset()


STANDARD = Reading()


@dataclass(frozen=True, slots=True)
class Node:
    """A `name` has its accented letter in `text`, and its scripts in `sub` and `sup`.

    The other kinds, with their `args`:

    num, dots, none                 nothing
    add, mul, dot, hadamard, div    the operands
    neg, transpose, prime, bar      the operand
    pow                             base, exponent
    group, tuple                    what the brackets hold
    call                            a name, with its primes or its power, and the group or tuple after it
    function, norm, abs, entry      the argument; `text` is the function and `sub` the subscript
    sum                             body, lower, upper, skipped; `text` is the index, and `sub` the sign of i < j
    derivative                      body, variable; `text` is the style
    at                              body, variable, value
    matrix, row                     rows, cells
    chain                           the sides; `text` is the signs, one character each;
                                    with `sub`, it is a fact and defines nothing; `sup` is the n of i = 1, …, n
    member, maps                    names and then a set; a name and two sets
    set                             its sizes or bounds; `text` says which set
    """

    kind: str
    at: int = field(compare=False)
    text: str = ""
    args: tuple[Node, ...] = ()
    sub: str = ""
    sup: str = ""
    font: str = field(default="", compare=False)
    depth: int = field(default=1, compare=False)

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(node.args[::-1])

    def having(self, *args: Node) -> Node:
        return Node(self.kind, self.at, self.text, args, self.sub, self.sup, self.font, self.depth)

    @property
    def spelled(self) -> str:
        """The canonical spelling of a name or of a bar over one; empty for anything else."""
        if self.kind == "name":
            return spell(self.text, self.sub, self.sup) if self.sub or self.sup else self.text
        if self.kind == "bar" and (name := self.args[0]).kind == "name":
            return spell(rf"\bar{{{name.text}}}", name.sub, name.sup)
        return ""


NONE = Node("none", 0)


def branch(kind: str, at: int, *args: Node, text: str = "", sub: str = "") -> Node:
    depth = 1 + max([arg.depth for arg in args])
    if depth > MAX_DEPTH:
        raise Unreadable(f"the formula is more than {MAX_DEPTH} operations deep", at)
    return Node(kind, at, text, args, sub, depth=depth)


def spell(stem: str, sub: str = "", sup: str = "") -> str:
    if sub:
        stem += f"_{sub}" if len(sub) == 1 else f"_{{{sub}}}"
    return f"{stem}^{{{sup}}}" if sup else stem


def unbracketed(node: Node) -> Node:
    while node.kind == "group":
        node = node.args[0]
    return node


def items(node: Node) -> tuple[Node, ...]:
    """What one pair of brackets holds."""
    return node.args if node.kind in ("group", "tuple") else (node,)
