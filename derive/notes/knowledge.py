"""What a document has said so far: shapes, definitions and equations, and which of them bear on a relation.

Names are redefined as notes go on, so nothing here is taken for certain: it offers settings to try.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from derive.notes.sides import CONSTANTS, names_in, shows_matrices, stem
from derive.reader.syntax import Node, branch, unbracketed
from derive.reader.usage import head_of

ZERO = Node("num", 0, "0")
_DESIGNS = ("X", "A", r"\Phi", "Z", r"\tilde{X}")
_PARAMETER = re.compile(r"(\\hat\{)?([abw]|\\(alpha|beta|theta|omega))\}?(_\d)?(\^\{\*\})?")
MAX_DEFINITIONS = 16
NEARBY_LINES = 10
RECENT_EQUATIONS = 12
"""How far back a step may lean on an equation."""
_NOISE = frozenset(
    (r"\varepsilon", r"\epsilon", "e", "u", r"\hat{\varepsilon}", r"\hat{\epsilon}", r"\hat{e}", r"\hat{u}", "r")
)


@dataclass(frozen=True, eq=False)
class Statement:
    """A declaration, a definition or an equation, and the line that it stands on."""

    node: Node
    line: int
    implied: bool = False
    """Whether it is only a derivative that the author may go on to set to zero."""
    original: Node | None = None
    """What was written, if hats have been added since."""

    @staticmethod
    def of(left: Node, sign: str, right: Node, line: int, fact: bool = False) -> Statement:
        return Statement(branch("chain", 0, left, right, text=sign, sub="fact" if fact else ""), line)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(names_in(self.node))

    @cached_property
    def needs(self) -> Counter[str]:
        """The names in a definition's body."""
        return names_in(self.node.args[1])

    @property
    def is_list(self) -> bool:
        """Whether it defines data by its numbers."""
        return not self.needs and self.node.args[1].kind in ("tuple", "matrix")

    def suits(self, calls: set[tuple[str, int]]) -> bool:
        """Not if it defines a function with another number of arguments than these calls have."""
        head = self.node.args[0]
        return head.kind != "call" or all(
            n == len(head.args[1].args) for name, n in calls if name == head.args[0].spelled
        )

    @cached_property
    def has_matrices(self) -> bool:
        return shows_matrices(self.node)

    @cached_property
    def has_derivative(self) -> bool:
        return any(part.kind == "derivative" for part in self.node.walk())

    @cached_property
    def as_fact(self) -> Statement:
        return replace(self, node=replace(self.node, sub="fact", text="=" if self.node.text == "≔" else self.node.text))

    def with_hats(self, names: Iterable[str]) -> Statement:
        """With β̂ for β, where `names` has only the former: authors put the hat on without a word."""
        wanted = set(names)
        marked = {name: _unmarked(name) for name in wanted - self.names if "hat" in name or "*" in name}
        renamed = {plain: name for name, plain in marked.items() if plain in self.names - wanted - set("xyXY")}

        def hatted(node: Node) -> Node:
            if node.kind == "name" and stem(node) in renamed:
                return (
                    replace(node, sup="*")
                    if "*" in renamed[stem(node)]
                    else replace(node, text=rf"\hat{{{node.text}}}")
                )
            return node.having(*map(hatted, node.args)) if node.args else node

        return replace(self, node=hatted(self.node), original=self.node) if renamed else self


def _unmarked(name: str) -> str:
    return re.sub(r"\\hat\{([^{}]*)\}", r"\1", name).removesuffix("^{*}")


def defined_name(node: Node) -> str:
    """The name that `node` defines if it stands before =, or nothing."""
    if node.kind == "pow" and node.args[1].text == "2" and node.args[0].kind == "name":
        name = node.args[0]
        return stem(name) if name.sub or name.text in ("R", "r", "s", "S", r"\sigma", r"\hat{\sigma}", r"\chi") else ""
    head = head_of(node)
    if head is None or head.text == "I":
        return ""
    return stem(head)


class Knowledge:
    def __init__(self) -> None:
        self.line = 0
        """The line being read."""
        self.shapes: dict[str, Statement] = {}
        self.standing: dict[Node, Statement] = {}
        """Signs, symmetries and whatever is given outright."""
        self.definitions: dict[str, list[Statement]] = defaultdict(list)
        self.upcoming: dict[str, deque[Statement]] = defaultdict(deque)
        self.equations: deque[Statement] = deque(maxlen=RECENT_EQUATIONS)
        self.rewritten: set[Node] = set()
        """The equations that a later one says again in another form."""
        self.forgotten: set[str] = set()
        self.variables: set[str] = set()
        """What the document differentiates by."""
        self.values: set[str] = set()
        """The names that occur other than before a bracket."""
        self.designs: set[str] = set()
        """The X of XᵀX."""
        self.columns: Counter[str] = Counter()
        """How much more often a name is used as a column, as in Xw and wᵀX, than as a row."""
        self.remodelled = 0
        """The last line that gave another model or another estimate. Definitions before it may be out of date."""
        self.closes_sums = False
        """Whether the author is seen to end sums at + and −, and never to let one run on."""
        self.habits: set[str] = set()
        """The assumptions that the words have mentioned: see `prose.habits`."""

    def notice(self, side: Node) -> None:
        """Notes how a side, anywhere in the document, uses its names."""
        called = set()
        for part in side.walk():
            if part.kind == "call":
                called |= {id(name) for name in part.args[0].walk()}
            elif part.kind == "mul":
                self._notice_columns(part.args)
            elif part.kind == "derivative":
                self.variables.update(names_in(part.args[1]))
                called.add(id(unbracketed(part.args[0])))
            elif part.kind == "name" and id(part) not in called and part is not side:
                self.values.add(part.spelled)
        self.designs |= grams(side)

    def _notice_columns(self, factors: Sequence[Node]) -> None:
        for pair in pairwise(factors):
            turned = [factor.kind in ("transpose", "prime") for factor in pair]
            first, second = (factor.args[0] if flag else factor for factor, flag in zip(pair, turned, strict=True))
            if first.spelled in _DESIGNS:
                self.columns[second.spelled] += -1 if turned[1] else 1
            elif second.spelled in _DESIGNS:
                self.columns[first.spelled] += 1 if turned[0] else -1

    def declare(self, line: Node, number: int, trusted: bool = False) -> None:
        """Takes a statement in the reader's own form. Only a `trusted` equation can be a definition."""
        statement = Statement(line, number)
        head = line.args[0]
        name = defined_name(head) if trusted and line.kind == "chain" and line.text in "=≔" else ""
        if line.kind == "member":
            for each in line.args[:-1]:
                self.shapes[each.spelled] = Statement(line.having(each, line.args[-1]), number)
        elif name and head.kind != "bar" and name not in statement.needs:
            self.define(name, statement)
        else:
            self.standing.pop(line, None)
            self.standing[line] = statement.as_fact if line.kind == "chain" and line.text != "≔" else statement

    def define(self, name: str, definition: Statement) -> None:
        self.forgotten.discard(name)
        self.definitions[name] = [
            *[old for old in self.definitions[name][-3:] if old.node != definition.node],
            definition,
        ]

    def is_parameter(self, name: str) -> bool:
        return name in self.variables or bool(_PARAMETER.fullmatch(name))

    def parameters(self) -> set[str]:
        return self.variables.union(filter(self.is_parameter, [*self.definitions, *self.upcoming]))

    def forget(self, name: str) -> None:
        """The name has a new definition that cannot be read."""
        self.definitions.pop(name, None)
        self.forgotten.add(name)

    def versions(self, name: str) -> list[Statement]:
        """The definitions of a name: the one in force, then the next, then older ones."""
        earlier = self.definitions.get(name, [])[::-1]
        later = [self.upcoming[name][0]] if self.upcoming.get(name) and name not in self.forgotten else []
        return earlier[:1] + later + earlier[1:]

    def definition(self, name: str, present: Iterable[str]) -> Statement | None:
        found = self.versions(name)
        if (
            found
            and not self.definitions.get(name)
            and self.is_parameter(name)
            and not 0 <= found[0].line - self.line <= NEARBY_LINES
        ):
            # A parameter is free until it is solved for.
            return None
        if name in ("y", "Y"):
            # y = wx + b is the line and not the data. y = Xβ + ε is of use only where ε is, but y_i = Y_i − Ȳ always.
            found = [
                each
                for each in found
                if not each.needs or each.needs.keys() & _NOISE & set(present) or name.swapcase() in each.needs
            ]
        return found[0] if found else None

    def unfolding(self, left: Iterable[str], right: Iterable[str], keep: Iterable[str] = ()) -> list[Statement]:
        """The definitions that it takes for two sides to speak of the same names."""
        sides, kept = [set(left), set(right)], set(keep)
        chosen: list[Statement] = []
        present = sides[0] | sides[1]
        while len(chosen) < MAX_DEFINITIONS:
            lonely = [
                (name, found)
                for name in sorted(sides[0] ^ sides[1])
                if name not in kept and (found := self.definition(name, present))
            ]
            if not lonely:
                break
            # What is defined in terms of the others goes first; values and data go last.
            name, found = max(
                lonely,
                key=lambda each: (
                    not any(each[0] in other.needs for _, other in lonely),
                    each[0] not in self.variables,
                    len(each[1].needs),
                ),
            )
            chosen.append(found)
            kept.add(name)
            for names in sides:
                if name in names:
                    names.remove(name)
                    names.update(found.needs)
        return chosen

    def closure(self, names: Iterable[str], keep: Iterable[str] = (), values: bool = False) -> list[Statement]:
        """Every definition that the names lead to. `values` admits those that only give a number."""
        present, kept = set(names), set(keep)
        pending = sorted(present)
        chosen: list[Statement] = []
        while pending and len(chosen) < MAX_DEFINITIONS:
            name = pending.pop(0)
            found = None if name in kept else self.definition(name, present)
            kept.add(name)
            if found and (values or found.needs):
                chosen.append(found)
                arguments = names_in(found.node.args[0]).keys() - present
                pending += [need for need in found.needs if need not in arguments]
        return chosen

    def related(self, names: Iterable[str]) -> list[Statement]:
        """The recent equations that share a name, the latest first."""
        wanted = set(names) - CONSTANTS
        adapted = [equation.with_hats(wanted) for equation in reversed(self.equations)]
        return [equation for equation in adapted if equation.names & wanted]

    def background(self, names: set[str], shapes: bool, unshaped: Set[str] = frozenset()) -> list[Statement]:
        """The shapes and the standing facts that are about these names alone."""
        declared = [self.shapes[name] for name in sorted((names - unshaped) & self.shapes.keys())] if shapes else []
        recent = list(self.standing.values())[-50:]
        return declared + [fact for fact in recent if fact.names - CONSTANTS <= names and fact.names & names]


def grams(node: Node) -> set[str]:
    """The capitals that occur as XᵀX, perhaps with a matrix between."""
    found = set()
    for product in node.walk():
        factors: Sequence[Node] = product.args if product.kind == "mul" else ()
        for k, factor in enumerate(factors):
            if factor.kind in ("transpose", "prime") and (name := factor.args[0].spelled) in _DESIGNS:
                following = [each.args[0] if each.kind == "call" else each for each in factors[k + 1 : k + 3]]
                found |= {name} & {each.spelled for each in following}
    return found
