"""Goes through one document in order, and learns from each chain: shapes, definitions, conditions and solutions.

It decides each relation's role. A definition, an update rule or an imposed condition is taken on trust and gets no
finding; the rest go to `judging`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from derive.errors import InputError
from derive.notes import prose
from derive.notes.chains import Chain, Splitter
from derive.notes.findings import Finding
from derive.notes.judging import Judging, Outcome
from derive.notes.knowledge import ZERO, Knowledge, Statement, defined_name, grams
from derive.notes.links import Link
from derive.notes.scanner import Formula, Given
from derive.notes.sides import CONSTANTS, stem
from derive.notes.sources import Excerpt
from derive.reader.positions import INDEX_LETTERS
from derive.reader.setting import read
from derive.reader.statements import Line, parse
from derive.reader.syntax import Node, Unreadable, items

_SIZES = frozenset("nmNpd")
_USUAL_FUNCTIONS = (*"fghpl", r"\sigma", r"\ell", r"\hat", r"\math", r"\phi")


def check_document(passages: Iterable[Formula | Given], given: Sequence[Line]) -> list[Finding]:
    document = _Document()
    for line in given:
        document.known.declare(line.node, 0, trusted=True)
    document.go_through(passages)
    return document.judging.findings


def given_lines(text: str) -> list[Line]:
    """Declarations that the user gives outright, which must be readable."""
    lines = parse(text)
    read([], lines)
    return lines


class _Document:
    def __init__(self) -> None:
        self.known = Knowledge()
        self.judging = Judging(self.known)

    def go_through(self, passages: Iterable[Formula | Given]) -> None:
        splitter = Splitter()
        order: list[Chain | Formula | Given | tuple[Formula, Formula]] = []
        for before, passage in pairwise([None, *passages]):
            if isinstance(passage, Formula):
                order += [(before, passage)] if isinstance(before, Formula) else []
                order += [passage, *splitter.split(passage)]
            elif passage:
                order.append(passage)
        chains = [chain for chain in order if isinstance(chain, Chain) and chain.signs]
        for chain in chains:
            # In min_w L(w) = Σ…, the sign defines L.
            head = chain.sides[0].optimum
            if head and not chain.sides[1].optimum and "arg" not in head[0] and defined_name(head[1].node):
                chain.sides[0] = head[1]
            for side in chain.sides:
                self.known.notice(side.node)
        sides = [side for chain in chains for side in chain.sides]
        self.known.closes_sums = any(side.closes_a_sum for side in sides) and not any(side.runs_on for side in sides)
        for chain in chains:
            name, explicit = self._defined_by(chain), _explicit_side(chain)
            if name and not chain.sides[explicit].problem:
                self.known.upcoming[name].append(_definition(chain, explicit))
        for item in order:
            if isinstance(item, Chain):
                self._chain(item)
            elif isinstance(item, Formula):
                self._words_around(item)
            elif isinstance(item, Given):
                self._given(item.excerpt)
            elif declaration := prose.declaration(*item):
                self._declare(declaration, item[0].excerpt)

    def _given(self, excerpt: Excerpt) -> None:
        place = excerpt.place()
        try:
            lines = given_lines(excerpt.text)
        except InputError as error:
            raise InputError(f"{place.file}:{place.line}: derive: given: {error}") from None
        for line in lines:
            self.known.declare(line.node, place.line, trusted=True)

    def _declare(self, text: str, at: Excerpt) -> None:
        with suppress(Unreadable):
            for line in parse(text):
                if line.node.args and all(name.kind == "name" for name in line.node.args[:-1]):
                    self.known.declare(line.node, at.place().line)

    def _words_around(self, formula: Formula) -> None:
        if formula.problem and not formula.ignored:
            self.judging.unreadable(formula.excerpt.place(), "equation", formula.problem)
        self.known.habits |= prose.habits(formula)
        text = formula.excerpt.text
        if len(text) < 30 and prose.is_called_symmetric(formula):
            self._declare(rf"{text} = {text}^\top", formula.excerpt)

    def _defined_by(self, chain: Chain) -> str:
        """The name that a chain starts with, unless the chain is an update such as w = w − η∇E."""
        head, body = chain.sides[0].node, chain.sides[_explicit_side(chain)]
        name = defined_name(head)
        if not name or chain.signs[0][0] not in "=≔" or chain.is_ignored(0):
            return ""
        if head.kind == "bar":
            return name if "sum" in body.kinds else ""
        if head.kind == "call" and len(items(head.args[1])) == 1 and name in self.known.values:
            return name if name.startswith(_USUAL_FUNCTIONS) or (name[0].isupper() and name != "X") else ""
        return "" if name in INDEX_LETTERS or name in body.names or name in chain.sides[1].names else name

    def _chain(self, chain: Chain) -> None:
        if not chain.signs:
            return
        known, sides = self.known, chain.sides
        name, explicit = self._defined_by(chain), _explicit_side(chain)
        if name and not sides[explicit].problem:
            known.upcoming[name].popleft()
        known.line = chain.signs[0][1].place().line
        body, outcome = 1, Outcome.NO_CLAIM
        for k in range(len(chain.signs)):
            link = Link.of(chain, k, outcome.is_sound)
            if link.sign == "∈" and not chain.is_ignored(k):
                self._declare(rf"{sides[0 if name else k].text} \in {link.right.text}", chain.signs[k][1])
            if link.sign in "∈∼" or chain.is_ignored(k):
                outcome = Outcome.NO_CLAIM
                continue
            outcome = self._first_link(link, name) if k == 0 else self._further_link(link)
            if k == 0 and self._is_another_model(name, link, outcome):
                known.remodelled = known.line
            if k == 0 and outcome in (Outcome.IDENTITY, Outcome.BY_DEFINITION):
                # The name is only restated.
                name = name if not known.definitions.get(name) and sides[0].node.kind != "bar" else ""
            elif outcome is Outcome.LEFT_WRONG or (k + 1 == explicit and outcome is not Outcome.WRONG):
                body = k + 1
        if name:
            self._define(name, chain, body)
        last = sides[-1]
        if sides[0].is_derivative and not chain.zeroed and last.names and "derivative" not in last.kinds:
            line = chain.signs[-1][1].place().line
            known.equations.append(replace(Statement.of(last.node, "=", ZERO, line, fact=True), implied=True))

    def _is_another_model(self, name: str, link: Link, outcome: Outcome) -> bool:
        earlier = self.known.definitions.get(name)
        if not earlier or not link.right.names:
            return False
        if name in ("y", "Y"):
            return earlier[-1].needs.keys() != link.right.names.keys()
        return outcome is Outcome.OPEN and self.known.is_parameter(name)

    def _define(self, name: str, chain: Chain, body: int) -> None:
        known, sides, definition = self.known, chain.sides, _definition(chain, body)
        if sides[body].problem:
            known.forget(name)
        elif sides[0].node.kind == "bar":
            # A weighted mean. It is the plain mean that the reader knows by itself.
            if definition.names - CONSTANTS - sides[0].names.keys():
                known.declare(definition.node, definition.line)
        elif name not in sides[body].names:
            if sides[-1].is_numeric and not sides[body].is_numeric:
                known.define(name, _definition(chain, len(sides) - 1))
            known.define(name, definition)

    def _first_link(self, link: Link, name: str) -> Outcome:
        known, left, right = self.known, link.left, link.right
        head = defined_name(left.node)
        is_update = left.node.kind == "name" and head in right.names and right.node.kind == "add"
        if not left.text or stem(left.node) in INDEX_LETTERS or is_update or (head and right.problem):
            return Outcome.NO_CLAIM
        if link.sign in "≔≕" and not name:
            return self._naming(link) or self._impose(link)
        if link.sign not in "=≈≔" and left.node.kind == "name" and right.is_numeric:
            known.declare(Statement.of(left.node, link.sign, right.node, link.place.line).node, link.place.line)
            return Outcome.NO_CLAIM
        is_solved_for = bool(name) and any(name in each.names for each in known.related({name}))
        is_new = not known.definitions.get(name) and not is_solved_for and left.node.kind != "bar"
        if name and (is_new or link.sign == "≔" or name in ("y", "Y")):
            return self.judging.definition(link)
        is_solution = known.is_parameter(name)
        is_premise = (
            left.is_zero or right.is_zero or (right.is_numeric and bool(head)) or (bool(name) and not is_solution)
        )
        outcome = self.judging.claim(link.without_hats(), quietly=is_premise or left.node.kind == "bar")
        is_about_estimates = any(map(known.is_parameter, link.names))
        is_news = outcome in (Outcome.OPEN, Outcome.FOLLOWS, Outcome.WRONGLY_SOLVED)
        if (is_news or (outcome is Outcome.BY_DEFINITION and is_about_estimates)) and (
            not name or (is_solution and right.names)
        ):
            self._impose(link, lasting=outcome is Outcome.OPEN)
        return outcome

    def _further_link(self, link: Link) -> Outcome:
        if link.sign in "≔≕":
            return self._naming(link) or self._impose(link)
        if link.sign == "=" and (named := self._naming(link)):
            return named
        outcome = self.judging.claim(link, quietly=link.left.is_zero or link.right.is_zero)
        if outcome is Outcome.OPEN or (link.zeroed and outcome is not Outcome.IDENTITY):
            self._impose(link)
        return outcome

    def _naming(self, link: Link) -> Outcome | None:
        """The … = S_xx that gives a new name to what stands before it, or the … y = Hy that names a matrix."""
        body, node = _without_last_factor(link.left.node, link.right.node)
        name = defined_name(node)
        if node.kind != "name" or not name or not link.left.names or name in link.left.names or name in _SIZES:
            return None
        if link.sign == "=" and (
            self.known.versions(name) or name in self.known.variables or name in ("x", "y", "X", "Y")
        ):
            return None
        self.known.define(name, Statement.of(node, "=", body, link.place.line))
        return Outcome.NO_CLAIM

    def _impose(self, link: Link, lasting: bool = False) -> Outcome:
        """Keeps an equation that is no identity as a premise for the lines after it."""
        left, right = link.left, link.right
        unusable = left.problem or right.problem or left.is_random or right.is_random or not link.names
        if link.sign not in "=≔" or unusable or (link.has_derivative and not link.zeroed):
            return Outcome.NO_CLAIM
        sides = (right.node, ZERO) if link.zeroed and not right.is_zero else (left.node, right.node)
        statement = Statement.of(sides[0], "=", sides[1], link.place.line, fact=True)
        # QᵀQ = I holds from here on; other equations are soon out of date.
        if lasting and len(link.names) <= 3 and all(name[0].isupper() and len(name) == 1 for name in link.names):
            self.known.declare(statement.node, link.place.line)
        else:
            if link.zeroed and not link.first and not link.left.is_zero and not right.is_zero:
                self.known.rewritten.add(Statement.of(left.node, "=", ZERO, 0, fact=True).node)
            self.known.rewritten.discard(statement.node)
            self.known.equations.append(statement)
        return Outcome.NO_CLAIM


def _without_last_factor(left: Node, right: Node) -> tuple[Node, Node]:
    """X(XᵀX)⁻¹Xᵀ and H, for X(XᵀX)⁻¹Xᵀy = Hy. Other sides stay as they are."""
    if left.kind == right.kind == "mul" and len(right.args) == 2 and left.args[-1] == right.args[-1] and grams(left):
        *factors, _ = left.args
        if right.args[0].spelled.isupper():
            return left.having(*factors) if len(factors) > 1 else factors[0], right.args[0]
    return left, right


def _definition(chain: Chain, body: int) -> Statement:
    sign = "≔" if chain.sides[0].node.kind in ("call", "bar") else "="
    return Statement.of(chain.sides[0].node, sign, chain.sides[body].node, chain.signs[0][1].place().line)


def _explicit_side(chain: Chain) -> int:
    """In E = Σe² = Σ(y − wx − b)² = …, the side that says most about the name."""
    best = 1
    for k, side in enumerate(chain.sides[2:], 2):
        if chain.signs[k - 1][0] != "=" or side.is_zero:
            break
        names = chain.sides[best].names.keys()
        if len(side.names) > len(names) and side.names.keys() - names - _SIZES - {"I"}:
            best = k
    return best
