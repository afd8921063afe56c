"""Reads some lines together with what is given about them: declarations, definitions and facts.

It decides which equations are definitions, and runs the passes in order: roles, meaning, inference, shaping.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, cast

from derive import terms as t
from derive.errors import TooLarge
from derive.reader.idioms import without_idioms
from derive.reader.inference import infer
from derive.reader.meaning import Meaning
from derive.reader.problem import Key, Problem, key_of
from derive.reader.refusals import refuse_misreadings
from derive.reader.roles import Roles
from derive.reader.shaping import Shaping
from derive.reader.sizes import dim_of
from derive.reader.statements import Line, pointing_into
from derive.reader.syntax import STANDARD, Node, Reading, Unreadable, unbracketed
from derive.reader.trial import Trial
from derive.reader.usage import has_matrix_signs
from derive.terms import ONE, SCALAR, Context, Shape

MAX_UNFOLDED_DEPTH = 100
NOTHING = Context()
_MIRRORED = {"≺": "≻", "⪯": "⪰"}


class Read(NamedTuple):
    """For each subject its term, or the relations of its chain. `trial` says whether the shapes fit."""

    subjects: list[t.Term | tuple[t.Relation, ...]]
    variables: tuple[t.Term, ...]
    context: Context
    trial: Trial


def read(
    subjects: Sequence[Line],
    given: Sequence[Line] = (),
    variables: Sequence[Line] = (),
    known: Context = NOTHING,
    symbols: Iterable[t.Sym] = (),
    reading: Reading = STANDARD,
) -> Read:
    subjects, given, variables = without_idioms(subjects, given, variables)
    terms = [part for d in known.definitions for part in (d.head, d.body)]
    terms += [side for fact in known.facts for side in (fact.left, fact.right)]
    settled = [*sorted({s for term in terms for s in term.free}, key=lambda s: (s.name, s.declared)), *symbols]
    roles = Roles(_nodes(subjects), _nodes(given), _nodes(variables), known, settled, reading.values)
    setting = _Setting(roles, reading, known, settled)
    problem = setting.problem
    for line in sorted(given, key=lambda line: line.node.text[:1] != "≔"):
        with pointing_into(line.source):
            setting.take(line.node)
    parts: list[t.Term | list[t.Relation]] = []
    for line in subjects:
        with pointing_into(line.source):
            parts.append(setting.relations(line.node) if line.node.kind == "chain" else setting.term(line.node))
    unknowns = []
    for line in variables:
        with pointing_into(line.source):
            unknowns.append(setting.variable(line.node))
    problem.subjects = [each for part in parts for each in (part if isinstance(part, list) else [part])] + unknowns
    problem.plural = setting.plural
    problem.definitions.update({definition.name: definition for definition in setting.extra})
    if problem.definitions:
        _limit_depth(problem.definitions)
    trial = infer(problem)
    refuse_misreadings(trial, roles)
    shaping = Shaping(trial, roles)
    context = Context(
        (*known.definitions, *map(shaping.definition, problem.definitions.values())),
        (*known.facts, *map(shaping.relation, problem.facts)),
        known.functions | frozenset(problem.signatures),
        known.guessed | shaping.guessed,
    )
    shaped = [tuple(map(shaping.relation, part)) if isinstance(part, list) else shaping.term(part) for part in parts]
    return Read(shaped, tuple(map(shaping.term, unknowns)), context, trial)


def _nodes(lines: Sequence[Line]) -> list[Node]:
    return [line.node for line in lines]


def _names_in(term: t.Term) -> set[str]:
    return {symbol.name for symbol in term.free} | {part.name for part in term.walk() if isinstance(part, t.Apply)}


def _needs(definitions: dict[str, t.Definition]) -> dict[str, set[str]]:
    return {
        name: (_names_in(d.body) - {s.name for s in d.head.free if isinstance(d.head, t.Apply)}) & definitions.keys()
        for name, d in definitions.items()
    }


def _limit_depth(definitions: dict[str, t.Definition]) -> None:
    def depth(term: t.Term) -> int:
        return 1 + max(map(depth, term.parts), default=0)

    needs = _needs(definitions)
    depths: dict[str, int] = {}
    for name in TopologicalSorter(needs).static_order():
        depths[name] = depth(definitions[name].body) + max((depths[other] for other in needs[name]), default=0)
        if depths[name] > MAX_UNFOLDED_DEPTH:
            raise TooLarge(f"with its definitions put in, {name} is more than {MAX_UNFOLDED_DEPTH} operations deep")


class _Setting(Meaning):
    def __init__(self, roles: Roles, reading: Reading, known: Context, symbols: Sequence[t.Sym]) -> None:
        super().__init__(roles, reading)
        numbers = {*roles.sizes, *roles.bound, roles.count} - roles.data.keys()
        self.problem = Problem(
            settled={d.name: d for d in known.definitions},
            numbers=numbers,
            layout=reading.layout,
            oblong=reading.oblong,
        )
        self.needs: dict[str, set[str]] = {}
        for symbol in sorted(symbols, key=lambda symbol: symbol.declared == SCALAR):
            self._give_shape(Key(symbol.name), symbol.declared)
        for definition in known.definitions:
            if isinstance(definition.head, t.Apply):
                self._give_shape(Key(definition.name), definition.head.result)

    def _give_shape(self, key: Key, shape: Shape) -> None:
        self.problem.declared[key] = SCALAR if shape == SCALAR else shape
        if shape != SCALAR:
            self.problem.declared.setdefault(Key(key.name, True), shape)

    def relations(self, chain: Node) -> list[t.Relation]:
        if unfit := set(chain.text) & set("≈≔≕"):
            advice = (
                "≈ has no exact meaning" if "≈" in unfit else "a definition belongs in `given`, with its name first"
            )
            raise Unreadable(advice, chain.args[1].at)
        sides = [self.term(side) for side in chain.args]
        return [
            t.Relation(right, cast(t.Sign, _MIRRORED[sign]), left)
            if sign in _MIRRORED
            else t.Relation(left, cast(t.Sign, sign), right)
            for left, sign, right in zip(sides, chain.text, sides[1:], strict=False)
        ]

    def take(self, line: Node) -> None:
        if line.kind == "chain" and line.sup and self._is_used_beyond(line):
            raise Unreadable(f"a declaration holds for all the points, not for the first {line.sup}", line.at)
        if line in self.roles.families.values():
            return
        if line.kind == "member":
            for name in line.args[:-1]:
                self._member(name, line.args[-1])
        elif line.kind == "maps":
            self.problem.signatures[line.args[0].spelled] = (self._space(line.args[1]), self._space(line.args[2]))
        elif line.kind != "chain":
            raise Unreadable(r"expected a declaration, such as x > 0, H := … or y \in \mathbb{R}^n", line.at)
        else:
            self.bare = t.Sym("i") if self._is_about_each_point(line) else None
            if line.text[0] in "=≔" and not line.sub and self._defines(line):
                line = Node("chain", line.at, line.text[1:], line.args[1:])
            self.problem.facts += self.relations(line) if line.text else []
            self.bare = None
            letters = [side.spelled for side in line.args]
            if line.text == "=" and set(letters) <= self.roles.sizes.keys():
                self.problem.same_sizes.append((letters[0], letters[1]))

    def _is_used_beyond(self, line: Node) -> bool:
        """Whether data that is declared for i = 1, …, m is counted to anything else."""
        roles = self.roles
        stems = {part.text for part in line.args[0].walk() if part.kind == "name" and roles.data.get(part.text) == 1}
        sums = [
            use.binder
            for use in roles.uses
            if use.name.text in stems
            and use.binder
            and roles.index_letters(use.name) == [use.binder.text]
            and use.binder.kind == "sum"
        ]
        ends = [each.args[2] for each in sums if each.args[2].kind != "none" and not each.sub]
        sizes = [dim_of(self.term(end)) for end in ends]
        if any(size is None or size.letters != (line.sup,) or size.constant > 0 for size in sizes):
            return True
        return line.sup != roles.count and roles.count in {*roles.plain, *roles.sizes}

    def _is_about_each_point(self, line: Node) -> bool:
        """Whether this is ŷ = a + bx or x > 0, where x is data that shows no index."""
        roles, left = self.roles, line.args[0].spelled
        if roles.data.get(left) != 1 or roles.axes.get(left) or has_matrix_signs(line) or roles.index_letters(line):
            return False
        if any(not use.given and not use.binder and use.name.spelled == left for use in roles.uses):
            return False
        if unbracketed(line.args[-1]).kind == "tuple":
            return False
        return not any(
            part.kind == "name" and part.text.isupper() and part.spelled not in roles.data and not part.sub
            for part in line.walk()
        )

    def _defines(self, line: Node) -> bool:
        explicit = line.text[0] == "≔"
        head, body = self.term(line.args[0]), self.term(line.args[1])
        is_data = isinstance(head, t.Sym) and head.name.islower() and self.roles.data.get(head.name) == 1
        if is_data and isinstance(body, t.Matrix) and len(body.rows) == 1:
            # Data is listed in a row.
            body = t.Matrix(tuple((cell,) for cell in body.rows[0]), body.style)
        obstacle = self._obstacle(head, body)
        if not obstacle:
            assert isinstance(head, t.Sym | t.Entry | t.Apply)
            definition = t.Definition(head, body)
            self.problem.definitions[definition.name] = definition
        elif explicit and isinstance(head, t.Pow):
            self.problem.facts.append(t.Relation(head, "=", body))
        elif explicit:
            raise Unreadable(obstacle, line.at)
        return explicit or not obstacle

    def _obstacle(self, head: t.Term, body: t.Term) -> str:
        """Why `head` cannot be defined as `body`, if it cannot."""
        named = head.base if isinstance(head, t.Entry) else head
        slots = head.indices if isinstance(head, t.Entry) else head.parts
        if not isinstance(named, t.Sym | t.Apply) or (
            isinstance(head, t.Apply) and (head.primes or head.name not in self.roles.defined)
        ):
            return "only a name, an entry such as r_i, or a function such as f(x) can be defined"
        if len(set(slots)) < len(slots) or not all(
            isinstance(s, t.Sym) and s.name not in self.roles.sizes for s in slots
        ):
            return "the indices or arguments of what is defined must be different letters"
        if named.name in self.problem.numbers:
            return f"{named.name} is a count or an index, which cannot be defined: write {named.name} = …"
        if named.name in self.problem.definitions or named.name in self.problem.settled:
            return f"{named.name} is defined twice"
        local = {s.name for s in head.free} if isinstance(head, t.Apply) else set()
        needs = self.needs | {named.name: _names_in(body) - local}
        try:
            if named.name in needs[named.name] or any(named.name in other for other in self.needs.values()):
                TopologicalSorter(needs).prepare()
        except CycleError:
            return f"{named.name} is defined in terms of itself"
        self.needs = needs
        return ""

    def _space(self, space: Node) -> Shape:
        sizes = [self.size(size) for size in space.args] if space.text in "RS" else []
        if space.text == "S" and len(sizes) != 1:
            raise Unreadable(r"the symmetric matrices need their size, as in \mathbb{S}^n", space.at)
        sizes += [*sizes, ONE] if space.text == "S" else [ONE, ONE]
        return Shape(sizes[0], sizes[1])

    def _member(self, name: Node, space: Node) -> None:
        term, shape = self.term(name), self._space(space)
        key = key_of(term)
        if isinstance(term, t.Identity | t.Ones):
            return
        if key is None or (key.data and shape.cols != ONE):
            raise Unreadable("only a name, or data such as x_i, is declared with ∈", name.at)
        declared = self.problem.declared
        if isinstance(term, t.Entry):
            if len(term.indices) == 1:
                declared.setdefault(key, Shape(self.unknown(), shape.rows))
        elif declared.get(key, shape) != shape:
            raise Unreadable(f"{key.name} is declared both as {declared[key]} and as {shape}", name.at)
        else:
            self._give_shape(key, shape)
        if space.text in ("N", "Z") and key.name not in self.problem.numbers | self.roles.indices:
            raise Unreadable("only a count or an index can be declared a whole number", name.at)
        self.problem.facts += self._restrictions(term, space)

    def _restrictions(self, term: t.Term, space: Node) -> list[t.Relation]:
        strict = space.sub in ("++", ">0") or (space.sub == "+" and space.text == "R")
        if space.text == "S":
            symmetric = t.Relation(term, "=", t.Transpose(term))
            return [t.Relation(term, "≻" if strict else "⪰", t.NOUGHT) if space.sub else symmetric]
        if space.text in "RNZ":
            return [t.Relation(term, ">" if strict else "≥", t.NOUGHT)] if space.sub else []
        if space.text == "{}":
            return [t.Relation(t.mul(*[t.sub(term, self.term(value)) for value in space.args]), "=", t.NOUGHT)]
        signs: dict[str, t.Sign] = {"(": ">", "[": "≥", ")": "<", "]": "≤"}
        ends = zip(space.text, space.args, strict=True)
        return [t.Relation(term, signs[bracket], self.term(end)) for bracket, end in ends if end.kind != "none"]
