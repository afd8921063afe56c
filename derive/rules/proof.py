"""A derivation being written. Every line goes to the kernel as it is added, and one that is not proved stops it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count
from typing import Any

from derive import terms as t
from derive.derivation import Derivation
from derive.errors import InputError
from derive.kernel import Status, Verdict, combine, judge
from derive.options import Options
from derive.rules.algebra import holds, meaning
from derive.rules.rule import Rule, outermost, reads_alike
from derive.steps import Block, Paragraph, Phrase, Premise, Section, Step, Value, phrase
from derive.terms import Context, Definition, Relation, Sym, Term, python_name

Combination = Sequence[tuple[Term, Relation]]
_STEM = re.compile(r"(?:\\(?:hat|tilde|bar|dot|check)\{)*(\\[A-Za-z]+|[A-Za-z])")


class NotProved(InputError):
    """A line that the kernel did not prove. `verdict` has the reason or the counterexample."""

    def __init__(self, verdict: Verdict, rule: str) -> None:
        what = "this line" if rule == "stated" else f"the line by the rule {rule}"
        super().__init__(f"{what} is {'wrong' if verdict.status is Status.REFUTED else 'not proved'}.\n{verdict!r}")
        self.verdict = verdict


class Proof:
    def __init__(self, name: str, title: Phrase, options: Options) -> None:
        self.context = Context()
        self.conditions: list[Relation] = []
        self.sections: list[tuple[Phrase | None, list[Block]]] = [(None, [])]
        self.taken: set[str] = set()
        self.counts: set[str] = set()
        self.sealed: set[str] = set()
        self.lemmas: list[Relation] = []
        self.found = Derivation(name, title, (), options=options)
        self._labels = count(1)

    @staticmethod
    def resuming(derivation: Derivation) -> Proof:
        """To add lines to a finished derivation, which is left as it is."""
        proof = Proof(derivation.name, derivation.title, derivation.options)
        proof.context, proof.conditions = derivation.context, list(derivation.conditions)
        proof.sections = [(section.title, list(section.blocks)) for section in derivation.sections] or [(None, [])]
        return proof

    @property
    def setting(self) -> Context:
        """What a line is judged in. A `sealed` name is left unexplained: the line then holds whatever it stands for.

        That is quicker, and the kernel does not have to see through many layers of names. `lemmas` are what it has
        proved about them while it did.
        """
        kept = tuple(definition for definition in self.context.definitions if definition.name not in self.sealed)
        return replace(self.context, definitions=kept).assuming(*self.lemmas) if self.sealed else self.context

    @contextmanager
    def sealing(self, *names: str) -> Iterator[None]:
        """Seals these names for the lines written within."""
        before, self.sealed = self.sealed, self.sealed | set(names)
        yield
        self.sealed = before

    def record(self, **found: Any) -> None:
        """Notes what the derivation has found, under the names of `Derivation`'s fields."""
        self.found = replace(self.found, **found)

    def finish(self) -> Derivation:
        sections = tuple(Section(title, tuple(blocks)) for title, blocks in self.sections if blocks)
        return replace(self.found, sections=sections, context=self.context, conditions=tuple(self.conditions))

    def section(self, key: str, /, **values: Value) -> None:
        self.sections.append((phrase(f"section.{key}", **values), []))

    def write(self, *blocks: Block) -> None:
        self.sections[-1][1].extend(blocks)

    def say(self, key: str, /, **values: Value) -> None:
        """A sentence. It joins the paragraph before it, if no display stands between them."""
        sentence, blocks = phrase(key, **values), self.sections[-1][1]
        if blocks and isinstance(last := blocks[-1], Paragraph):
            blocks[-1] = Paragraph(phrase("document.sentences", first=last.text, second=sentence))
        else:
            blocks.append(Paragraph(sentence))

    def label(self) -> str:
        """For a line that gets a number."""
        return f"line-{next(self._labels)}"

    def reserve(self, terms: Iterable[Term]) -> None:
        """Keeps the names in these terms from being given to anything else."""
        for part in (part for term in terms for part in term.walk()):
            if isinstance(part, Sym | t.Apply):
                self.counts |= {*part.shape.rows.letters, *part.shape.cols.letters}
                self.taken |= {part.name, *self.counts}

    def knows(self, left: Term, sign: t.Sign) -> bool:
        """Whether the kernel can prove this comparison with zero. A count on its own is known to be one."""
        counts = [Relation(Sym(name), ">", t.NOUGHT) for name in sorted(self.counts) if Sym(name) in left.free]
        return holds(Relation(left, sign, t.NOUGHT), self.context.assuming(*counts))

    def letter(self, *wanted: str) -> str:
        """The first of these letters, or of any others, that no name in use begins with."""
        stems = {stem[1] for name in self.taken if (stem := _STEM.match(name))}
        spare = "GKLMQUVZBFJPRTW" if wanted[0].lstrip("\\")[0].isupper() else "uvzqstgh"
        found = next((letter for letter in chain(wanted, spare) if letter not in stems), None)
        if found is None:
            raise InputError("the formula uses so many letters that none is left to name its parts")
        self.taken.add(found)
        return found

    def name(self, *wanted: str) -> str:
        """The first of these names that is not in use, in LaTeX or in Python; otherwise a new letter."""
        spelled = set(map(python_name, self.taken))
        found = next((name for name in wanted if python_name(name) not in spelled), None) or self.letter("u")
        self.taken.add(found)
        return found

    def define(self, head: Sym | t.Entry | t.Apply, body: Term, reason: Phrase | None = None, label: str = "") -> None:
        definition = Definition(head, body)
        self.context = self.context.defining(definition)
        self.write(Premise("definition", definition, reason, label))

    def abbreviate(self, name: str, body: Term) -> Sym:
        symbol = Sym(name, body.shape)
        self.define(symbol, body)
        return symbol

    def assume(self, condition: Relation) -> None:
        """A condition of the result. The caller says it in words."""
        self.context = self.context.assuming(condition)
        self.conditions.append(condition)

    def impose(self, equation: Relation, reason: Phrase | None = None, label: str = "") -> Relation:
        """An equation to be solved. Later lines may be combinations of it, but none takes it for granted."""
        self.write(Premise("imposed", equation, reason, label))
        return equation

    def chain(self, start: Term, begun: bool = False) -> Chain:
        """If it has `begun`, its start is the right side of the line before."""
        return Chain(self, start, start, begun)

    def show(self, claim: Relation, rule: str, reason: Phrase | None = None, **marks: Any) -> Relation:
        """A line that holds by itself."""
        self.step(rule, claim, judge(claim, self.setting), reason, **marks)
        return claim

    def deduce(
        self, equation: Relation, combination: Combination, rule: str, reason: Phrase | None = None, **marks: Any
    ) -> Chain:
        """An equation that is this combination of earlier ones. The chain goes on from its right side."""
        self.step(rule, equation, combine(equation, combination, self.setting), reason, **marks)
        return Chain(self, equation.left, equation.right, begun=True)

    def refute(self, claim: Relation, reason: Phrase) -> Verdict:
        """A mistake, shown on purpose."""
        verdict = judge(claim, self.context)
        if verdict.status is not Status.REFUTED:
            raise InputError(f"{claim} was to be shown as a mistake, but it is {verdict.status}")
        self.write(Step("mistake", claim, reason, verdict))
        return verdict

    def step(self, rule: str, claim: Relation, verdict: Verdict, reason: Phrase | None = None, **marks: Any) -> None:
        if not verdict:
            raise NotProved(verdict, rule)
        for needed in verdict.conditions:
            if _at_any_point(needed) not in map(_at_any_point, self.conditions):
                self.conditions.append(needed)
        self.write(Step(rule, claim, reason or phrase(f"rule.{rule}"), verdict, **marks))


def _at_any_point(condition: Relation) -> Relation:
    """xᵢ ≠ 0 and xⱼ ≠ 0 say the same."""
    entries = [part for part in condition.left.walk() if isinstance(part, t.Entry)]
    indices = {index for entry in entries for index in entry.indices if isinstance(index, Sym)} & condition.left.free
    if len(indices) != 1:
        return condition
    return replace(condition, left=t.substitute(condition.left, dict[Sym, Term]({indices.pop(): Sym("any")})))


class Chain:
    """a = b = c, one line a link. Only its last line is among the main steps."""

    def __init__(self, proof: Proof, start: Term, term: Term, begun: bool) -> None:
        self.proof, self.start, self.term, self.begun = proof, start, term, begun

    @property
    def equation(self) -> Relation:
        return Relation(self.start, "=", self.term)

    def to(
        self, term: Term, rule: str, reason: Phrase | None = None, sign: t.Sign = "=", by: Combination = ()
    ) -> Chain:
        """Adds a line, unless it would read like the one before. It may hold only `by` a combination of equations."""
        if sign != "=" or not reads_alike(term, self.term):
            blocks = self.proof.sections[-1][1]
            if self.begun and sign == "=" and isinstance(last := blocks[-1], Step) and last.relation.sign == "=":
                blocks[-1] = replace(last, main=False)
            claim, context = Relation(self.term, sign, term), self.proof.setting
            verdict = combine(claim, by, context) if by else judge(claim, context)
            self.proof.step(rule, claim, verdict, reason, continues=self.begun)
            self.begun = True
        self.term = term
        return self

    def by(self, *rules: Rule) -> Chain:
        """A line for each of the rules that has something to do."""
        for each in rules:
            self.to(each.rewrite(self.term, self.proof.context), each.name)
        return self

    def at_once(self, *rules: Rule, reason: Phrase | None = None) -> Chain:
        """One line for several rules, named after the first."""
        term = self.term
        for each in rules:
            term = each.rewrite(term, self.proof.context)
        return self.to(term, rules[0].name, reason)

    def put_in(self, *names: Term) -> Chain:
        """A line in which these names, and no others, are replaced by what they stand for."""
        bases = {name.base if isinstance(name, t.Entry) else name for name in names}

        def local(part: Term) -> Term | None:
            return (
                meaning(part, self.proof.context)
                if getattr(part, "base", part) in bases and not isinstance(part, t.Pow)
                else None
            )

        return self.to(outermost(self.term, local), "definition", phrase("reason.put-in", what=names))

    def numbered(self) -> Chain:
        """Gives its last line a number, for a lecturer to point to."""
        blocks = self.proof.sections[-1][1]
        if self.begun and isinstance(last := blocks[-1], Step) and not last.label:
            blocks[-1] = replace(last, label=self.proof.label())
        return self
