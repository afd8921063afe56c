"""One side of a relation: its readings, and the names in it."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import pairwise

from derive.notes.sources import Excerpt, Place
from derive.reader.positions import positions
from derive.reader.statements import parse
from derive.reader.syntax import Node, Reading, Unreadable, unbracketed
from derive.reader.usage import has_index_letter, has_matrix_signs

# A sum that leaves its own index behind it was meant to run on, so that reading comes first.
_FIRST = Reading(sums="index", slash="beside")
_CLOSED = Reading(slash="beside")
_RUNNING = Reading(sums="side", slash="beside")
_OTHERS = (
    ("sum", _CLOSED),
    ("sum", _RUNNING),
    ("derivative function", Reading(sums="index", operators="factor", slash="beside")),
    ("derivative", Reading(sums="index", operators="side", slash="beside")),
    ("derivative", Reading(sums="side", operators="side", slash="beside")),
    ("div", Reading(sums="index", slash="under")),
)
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_MINIMUM = (
    r"(?:\\arg\s*(?:\\[,!]\s*)?)?\\(?:arg)?m(?:in|ax)(?![a-z])|\\(?:operatorname\*?|mathrm)\{(?:arg\W*)?m(?:in|ax)\}"
)
_OPTIMUM = re.compile(
    rf"\s*(?:(?:{_MINIMUM})\s*(?:\\limits)?(?:_\s*(?:{_BRACED}|\\[a-z]+|[a-z]))?|\\underset\s*{_BRACED}\s*\{{\s*(?:{_MINIMUM})\s*\}})"
)
_RANDOM = re.compile(r"(\\mathrm\{)?([Vv]ar|[Cc]ov|[Cc]orr?|Pr|V|P|p|se|SE|[Bb]ias)\}?|\\mathcal\{[NO]\}|[NOo]")
_MATRICES = frozenset((*"ABCDHIMPQUVWXZ", r"\Phi", r"\Sigma"))
CONSTANTS = frozenset(("n", "m", "N", "I", r"\pi", *"ijkl"))
"""Names that may stand on one side only, though nothing defines them."""


@lru_cache(maxsize=4096)
def _parsed(text: str, reading: Reading) -> Node | Unreadable:
    try:
        lines = parse(
            text, reading, names=re.findall(r"(?<![\\A-Za-z{])(?:[Cc]ost|[Ll]oss|[Ee]rror|slope|intercept)", text)
        )
    except Unreadable as error:
        return error
    return lines[0].node if len(lines) == 1 else Unreadable("this is more than one formula", 0)


def stem(name: Node) -> str:
    """The name without its index: x for x_i and x^{(i)}, but β_0 and S_xx as they are."""
    found = positions(name.sub) if name.sub else None
    if name.kind != "name" or not has_index_letter(name) or name.text in CONSTANTS:
        return name.spelled
    return name.text if not name.sub or (found and all(place.letter for place in found)) else name.spelled


def names_in(node: Node) -> Counter[str]:
    """How often each name occurs. The limits of sums do not count."""
    found: Counter[str] = Counter()
    pending = [node]
    while pending:
        part = pending.pop()
        if part.kind == "name":
            found["I" if part.text == "I" else stem(part)] += 1
        is_euler = part.kind == "pow" and part.args[0].spelled == "e" and part.args[1].kind != "num"
        pending += part.args[:1] if part.kind == "sum" else part.args[is_euler:]
    return found


def shows_matrices(node: Node) -> bool:
    """Whether it has a transpose, a norm, a bold letter, an inner product, a gradient or a capital with no index."""
    entries = {id(part.args[0]) for part in node.walk() if part.kind == "bar"}
    return has_matrix_signs(node) or any(
        part.kind in ("dot", "hadamard")
        or part.text in ("nabla", "tr", "det")
        or (part.kind == "name" and part.spelled in _MATRICES and id(part) not in entries)
        for part in node.walk()
    )


def _tidied(side: Node) -> Node:
    return _of_sigma(unbracketed(side))


def _of_sigma(node: Node) -> Node:
    """A likelihood L(β, σ²) is a function of σ."""
    args = [_of_sigma(arg) for arg in node.args]
    if node.kind == "call" and args[1].kind == "tuple" and (last := args[1].args[-1]).kind == "pow":
        base, exponent = last.args
        if base.spelled in (r"\sigma", r"\hat{\sigma}") and exponent.text == "2":
            args[1] = args[1].having(*args[1].args[:-1], base)
    return node.having(*args) if args else node


def _nesting(node: Node) -> int:
    return (node.kind == "sum") + max(map(_nesting, node.args), default=0)


def _from_one(node: Node) -> Node:
    args = [_from_one(arg) for arg in node.args]
    if node.kind == "sum" and node.text == "i" and args[1].text == "0" and args[2].kind == "name":
        args[1] = Node("num", node.at, "1")
    return node.having(*args) if args else node


def _sums_as_calls(node: Node) -> Node:
    """With Σ(x)² as (Σx)², as in code."""
    if node.kind == "sum" and (power := node.args[0]).kind == "pow":
        base, exponent = power.args
        if base.kind == "group" and base.args[0].kind == "name":
            return power.having(base.having(node.having(base.args[0], *node.args[1:])), exponent)
    return node.having(*map(_sums_as_calls, node.args)) if node.args else node


class Side:
    def __init__(self, excerpt: Excerpt) -> None:
        self.excerpt = excerpt
        self.text = excerpt.text.strip()

    @cached_property
    def _first(self) -> Node | Unreadable:
        return _parsed(self.text, _FIRST)

    @cached_property
    def optimum(self) -> tuple[str, Side] | None:
        """The min_w or argmin_w that it starts with, and what follows that."""
        found = _OPTIMUM.match(self.excerpt.text)
        return ("".join(found[0].split()), Side(self.excerpt.part(found.end()))) if found else None

    @property
    def place(self) -> Place:
        return self.excerpt.place(len(self.excerpt.text) - len(self.excerpt.text.lstrip()))

    @property
    def problem(self) -> str:
        """Why it cannot be read, if it cannot."""
        return self._first.problem if isinstance(self._first, Unreadable) else ""

    @cached_property
    def node(self) -> Node:
        return Node("none", 0) if isinstance(self._first, Unreadable) else _tidied(self._first)

    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset(part.kind for part in self.node.walk())

    @cached_property
    def forms(self) -> tuple[Node, ...]:
        """Each reasonable reading, the likeliest first."""
        others = [_parsed(self.text, reading) for kinds, reading in _OTHERS if self.kinds & set(kinds.split())]
        # A sum may run on past a + sign, but not through another sum.
        forms = [_tidied(node) for node in others if isinstance(node, Node) and _nesting(node) <= _nesting(self.node)]
        forms += [_from_one(self.node), _sums_as_calls(self.node)] if "sum" in self.kinds else []
        return tuple(dict.fromkeys([self.node, *forms]))

    @cached_property
    def running_form(self) -> Node | None:
        """The reading in which sums take in the later terms that lack their index, if that is another reading."""
        node = _parsed(self.text, _RUNNING) if "sum" in self.kinds else None
        return _tidied(node) if isinstance(node, Node) and _tidied(node) != self.node else None

    @property
    def runs_on(self) -> bool:
        """Whether a sum must go on past + or −, as its index does."""
        return {"sum", "add"} <= self.kinds and _parsed(self.text, _CLOSED) != self._first

    @cached_property
    def _after_sums(self) -> list[Node]:
        """The terms that follow a sum, without their signs."""
        pairs = [pair for part in self.node.walk() if part.kind == "add" for pair in pairwise(part.args)]
        return [second.args[0] if second.kind == "neg" else second for first, second in pairs if first.kind == "sum"]

    @property
    def closes_a_sum(self) -> bool:
        """Whether a sum must end at + or −, as in Σx² − n x̄², where the next term has been summed already."""
        return any(term.kind == "mul" and term.args[0].spelled in ("n", "N") for term in self._after_sums)

    @property
    def subtracts_product_of_means(self) -> bool:
        """As Σxy − x̄ȳ and Σx² − x̄² do."""
        products = [term for term in self._after_sums if term.kind in ("mul", "dot", "pow")]
        return any(all(unbracketed(arg).kind in ("bar", "num") for arg in term.args) for term in products)

    @cached_property
    def counts_from_zero(self) -> bool:
        """Whether it has a sum from 0 to n, which some authors write for n points."""
        return "sum" in self.kinds and _from_one(self.node) != self.node

    @cached_property
    def names(self) -> Counter[str]:
        return names_in(self.node)

    @property
    def is_zero(self) -> bool:
        """Whether it is 0, or a vector of zeros."""
        return not self.names and {part.text for part in self.node.walk() if part.kind == "num"} == {"0"}

    @property
    def is_numeric(self) -> bool:
        return not self.problem and not self.names.keys() - {r"\pi"} and "dots" not in self.kinds

    @property
    def is_derivative(self) -> bool:
        return self.node.kind == "derivative" or (
            self.node.kind == "call"
            and self.node.args[0].kind == "prime"
            and self.node.args[0].args[0].text not in "XA"
        )

    @cached_property
    def is_random(self) -> bool:
        """Whether it seems to hold an expectation, a variance or a probability."""
        calls = [part.args for part in self.node.walk() if part.kind == "call"]
        return any(
            _RANDOM.fullmatch(name.text) or name.font == "mathbb" or (name.text == "E" and bracket.text == "[")
            for name, bracket in calls
        )

    @cached_property
    def is_inexact(self) -> bool:
        """Whether it may mean something else than it says: rounded numbers, random variables, brackets not shown."""
        for part in self.node.walk():
            if part.kind == "num" and not part.text.isdigit() and part.text not in ("0.5", ".5"):
                return True
            hidden = [arg for arg in part.args if (arg.kind, arg.text) == ("group", "{")]
            if part.kind in ("pow", "transpose") and (part.args[0].kind == "sum" or part.args[0] in hidden):
                return True
            if part.kind in ("mul", "neg") and any(arg.args[0].kind in ("add", "neg") for arg in hidden):
                return True
        return self.is_random
