"""The two ways in: a formula, which has a value, and a claim, which is true or false. Each is LaTeX or SymPy."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from derive import terms as t
from derive.errors import InputError, TooLarge
from derive.reader.properties import spelled_out
from derive.reader.refusals import refuse_guessed_misfit
from derive.reader.setting import NOTHING, Read, read
from derive.reader.statements import Line, defined_words, parse
from derive.reader.syntax import STANDARD, Reading, Unreadable, items
from derive.reader.usage import head_of
from derive.terms import Context

MAX_GIVEN = 200
Given = Iterable[object] | object
"""One declaration or several: LaTeX, or SymPy relations."""


@dataclass(frozen=True)
class Formula:
    """`head` is the E or J(θ) of a formula that was written E = …."""

    term: t.Term
    context: Context
    variables: tuple[t.Term, ...] = ()
    head: t.Sym | t.Entry | t.Apply | None = None


@dataclass(frozen=True)
class Claim:
    relations: tuple[t.Relation, ...]
    context: Context


def read_claim(
    claim: object,
    given: Given = (),
    *,
    known: Context = NOTHING,
    symbols: Iterable[t.Sym] = (),
    reading: Reading = STANDARD,
) -> Claim:
    """A chain a = b = c is two relations. `known` and `symbols` are the setting of earlier lines."""
    source = _Source(claim, given, (), known, symbols, reading)
    if isinstance(source.ready, t.Relation):
        return Claim((source.ready,), source.read([]).context)
    if source.ready is not None:
        raise InputError("a claim needs two sides: write it with sympy.Eq")
    for line in source.lines:
        if line.node.kind != "chain":
            raise Unreadable("a claim needs a sign such as = between two sides", len(line.source), line.source)
    found = source.read(source.lines)
    return Claim(tuple(each for chain in found.subjects if isinstance(chain, tuple) for each in chain), found.context)


def read_formula(
    formula: object,
    given: Given = (),
    *,
    variables: Given = (),
    known: Context = NOTHING,
    symbols: Iterable[t.Sym] = (),
    reading: Reading = STANDARD,
) -> Formula:
    """`variables` are names such as "w", "beta_0" or "x_k"; they come back as terms, with their shapes."""
    source = _Source(formula, given, variables, known, symbols, reading)
    if isinstance(source.ready, t.Relation):
        raise InputError("expected a formula, not a relation")
    if source.ready is not None:
        found = source.read([])
        return Formula(source.ready, found.context, found.variables)
    (node, text), *others = source.lines
    if others:
        raise Unreadable("expected one formula: declarations belong in `given`", others[0].node.at, text)
    if node.kind in ("member", "maps") or (
        node.kind == "chain" and (node.text not in "=≔" or not head_of(node.args[0]))
    ):
        raise Unreadable("expected a formula, or a name = a formula", node.at, text)
    if node.kind != "chain":
        found = source.read(source.lines)
        assert isinstance(found.subjects[0], t.Term)
        return Formula(found.subjects[0], found.context, found.variables)
    left, body = node.args
    arguments = items(left.args[1]) if left.kind == "call" else ()
    found = source.read([Line(each, text) for each in (body, *arguments)])
    term, *parameters = [each for each in found.subjects if isinstance(each, t.Term)]
    name = head_of(left) or left
    head = (
        t.Apply(name.spelled, tuple(parameters), 0, term.shape)
        if arguments
        else t.Sym(name.spelled, term.shape, name.font)
    )
    return Formula(term, found.context, found.variables, head)


def _several(value: Given) -> Sequence[object]:
    if value is None:
        return ()
    return (
        list(value)
        if isinstance(value, Iterable) and not isinstance(value, str | bytes) and not hasattr(value, "free_symbols")
        else [value]
    )


class _Source:
    """Sorts the input into text, which is parsed, and SymPy objects, which bring their own shapes."""

    def __init__(
        self,
        subject: object,
        given: Given,
        variables: Given,
        known: Context,
        symbols: Iterable[t.Sym],
        reading: Reading,
    ) -> None:
        declarations, self.variables = _several(given), _several(variables)
        if len(declarations) > MAX_GIVEN:
            raise TooLarge(f"more than {MAX_GIVEN} declarations are given")
        self.reading, self.known, self.symbols = reading, known, list(symbols)
        self.words = defined_words(text for text in (subject, *declarations) if isinstance(text, str))
        self.words |= {d.name[8:-1] for d in known.definitions if d.name.startswith(r"\mathrm{")}
        self.ready = None if isinstance(subject, str) else self._adopt(subject)
        self.lines = self._parse(subject) if isinstance(subject, str) else []
        written = [text for each in declarations if isinstance(each, str) for text in spelled_out(each)]
        self.given = [line for text in written for line in self._parse(text)]
        for fact in [self._adopt(each) for each in declarations if not isinstance(each, str)]:
            if not isinstance(fact, t.Relation):
                raise InputError(f"{fact} declares nothing: expected a relation")
            self._take(fact)

    def _take(self, fact: t.Relation) -> None:
        """An equation with a new name on its left defines that name."""
        name, known = fact.left, self.known
        taken = {symbol for d in known.definitions for symbol in d.head.free | d.body.free} | fact.right.free
        sizes = {letter for symbol in self.symbols for size in symbol.declared for letter in size.letters}
        if fact.sign == "=" and isinstance(name, t.Sym) and name not in taken and name.name not in sizes:
            self.known = known.defining(t.Definition(name, fact.right))
        else:
            self.known = known.assuming(fact)

    def _parse(self, text: str) -> list[Line]:
        return parse(text, self.reading, self.words)

    def _adopt(self, value: object) -> t.Term | t.Relation:
        if isinstance(value, t.Term | t.Relation):
            found = value
        elif type(value).__module__.startswith("sympy."):
            from derive.bridge import facts_of, from_sympy

            found = from_sympy(value, symbols=self.symbols)
            self.known = self.known.assuming(*[f for f in facts_of(value, self.symbols) if f not in self.known.facts])
        else:
            raise InputError(f"expected LaTeX text or a SymPy expression, not {type(value).__name__}")
        for side in (found.left, found.right) if isinstance(found, t.Relation) else (found,):
            self.symbols += sorted(side.free, key=lambda symbol: symbol.name)
        return found

    def read(self, lines: Sequence[Line]) -> Read:
        named = [self._parse(each) if isinstance(each, str) else self._adopt(each) for each in self.variables]
        written = [line for each in named if isinstance(each, list) for line in each]
        found = read(lines, self.given, written, self.known, self.symbols, self.reading)
        parts = (part for line in lines for part in line.node.walk())
        if found.trial.clashes and any((part.kind, part.text) == ("transpose", "t") for part in parts):
            powers = read(lines, self.given, written, self.known, self.symbols, replace(self.reading, power_t=True))
            found = found if powers.trial.clashes else powers
        refuse_guessed_misfit(found.trial)
        shaped = iter(found.variables)
        variables = [v for each in named for v in ([next(shaped) for _ in each] if isinstance(each, list) else [each])]
        if not all(isinstance(variable, t.Sym | t.Entry) for variable in variables):
            raise InputError("a variable is a name or an entry, such as w or x_k")
        return found._replace(variables=tuple(variable for variable in variables if isinstance(variable, t.Term)))
