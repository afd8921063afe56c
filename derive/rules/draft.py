"""A user's own derivation, grown one line at a time. Each call returns a new one, so a refused line loses nothing."""

from __future__ import annotations

import re
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from fractions import Fraction
from typing import Any

from derive import terms as t
from derive.derivation import Derivation
from derive.errors import InputError
from derive.kernel import judge
from derive.options import Options
from derive.reader import Formula, read_claim, read_formula
from derive.rules import calculus
from derive.rules.equations import row_of
from derive.rules.proof import Proof
from derive.rules.rule import RULES, Rule, outermost, reads_alike
from derive.rules.strategies.pivots import Singular
from derive.rules.strategies.problem import declare, written_out
from derive.rules.strategies.solving import Equation, Solver
from derive.steps import Paragraph, Phrase, Premise, Step, phrase
from derive.terms import Context, Relation, Sym, Term

_SIGNS: dict[str, t.Sign] = {
    "=": "=",
    "<": "<",
    ">": ">",
    **dict.fromkeys(("≤", "<=", r"\le", r"\leq"), "≤"),
    **dict.fromkeys(("≥", ">=", r"\ge", r"\geq"), "≥"),
}
_LEADING_SIGN = re.compile(r"\s*&?\s*(<=|>=|[=<>≤≥]|\\[lg]eq?(?![A-Za-z]))")
_ANY_SIGN = re.compile(r"[=<>≤≥]|\\[lg]eq?(?![A-Za-z])")


@dataclass(frozen=True, repr=False)
class Draft(Derivation):
    """A derivation that can go on: `apply` a named rule, state the next line with `then`, or `solve` an equation.

    `line` is the formula or equation that it has reached, `rules()` shows what each rule would make of it, and
    `premises` are the equations that it started from.
    """

    line: Term | Relation = t.NOUGHT
    premises: tuple[Relation, ...] = ()

    def rules(self) -> dict[str, Term | Relation]:
        """The rules that have something to do here, each with the line that it proposes."""
        proposed = {name: self._proposed(each) for name, each in RULES.items()}
        return {name: line for name, line in proposed.items() if line is not None}

    def apply(self, *rules: str) -> Draft:
        """A line by each of these rules in turn. On an equation, a rule works on both sides."""
        draft = self
        for name in rules:
            draft = draft._applied(_rule_named(name))
        return draft

    def then(self, line: object, reason: str | None = None) -> Draft:
        r"""The next line, as LaTeX or SymPy: a formula, perhaps after = or \ge, or an equation that follows.

        A wrong line raises `NotProved`, a `ValueError` that shows the counterexample.
        """
        why = phrase("reason.formula", formula=reason) if reason else None
        setting: dict[str, Any] = {"known": self.context, "symbols": self._symbols}
        lead = _LEADING_SIGN.match(line) if isinstance(line, str) else None
        if lead is None and (isinstance(self.line, Relation) or _is_relation(line)):
            draft = self
            for relation in read_claim(line, **setting).relations:
                draft = draft._stated(relation, why)
            return draft
        if lead is None:
            return self._continued("=", read_formula(line, **setting).term, "stated", why)
        return self._continued(_SIGNS[lead[1]], read_formula(lead.string[lead.end() :], **setting).term, "stated", why)

    def solve(self, unknown: object) -> Draft:
        """Solves the equation for a symbol that it is linear in. What is divided by becomes a condition."""
        if not isinstance(self.line, Relation) or self.line.sign != "=":
            raise InputError(f"only an equation can be solved, and the last line is {self.line}: try set_to_zero()")
        symbol = read_formula(unknown, known=self.context, symbols=self._symbols).term
        zero = t.sub(self.line.left, self.line.right)
        if not isinstance(symbol, Sym) or symbol not in zero.free:
            raise InputError(f"{symbol} is not a symbol of {self.line}")
        if any(isinstance(part, t.Derivative) for part in zero.walk()):
            raise InputError('the equation has a derivative in it: first apply "differentiate"')
        proof = Proof.resuming(self)
        solver, row, sign = Solver(proof, True, {}), row_of(zero, [symbol], self.context), 1
        if isinstance(row.coefficient(symbol), t.Neg):
            row, sign = row_of(t.Neg(zero), [symbol], self.context), -1
        equation = Equation(row, self.line, "", Fraction(sign))
        if row.equation not in (self.line, Relation(symbol, "=", row.right)):
            proof.deduce(row.equation, equation.times(t.UNITY), "rearrange", phrase("reason.move"))
        try:
            return self._grown(proof, solver.isolated(symbol, equation).equation)
        except Singular:
            raise InputError(f"{self.line} cannot be solved for {symbol}: its coefficient has no inverse") from None

    def set_to_zero(self) -> Draft:
        """Imposes that the formula reached is zero, as a derivative is at a minimum. Later lines follow from that."""
        if not isinstance(self.line, Term):
            raise InputError(f"only a formula can be set to zero, and the last line is {self.line}")
        proof = Proof.resuming(self)
        equation = proof.impose(Relation(self.line, "=", t.zero(self.line.shape)), phrase("reason.set-to-zero"))
        return _draft(proof, equation, (*self.premises, equation))

    def say(self, sentence: str) -> Draft:
        """A sentence of your own between the lines. It is set as plain text."""
        proof = Proof.resuming(self)
        proof.say("reason.formula", formula=sentence)
        return self._grown(proof, self.line)

    @property
    def _symbols(self) -> list[Sym]:
        stated = [self.line, *self.premises, *[step.relation for step in self.steps]]
        terms = [
            side for each in stated for side in ((each.left, each.right) if isinstance(each, Relation) else [each])
        ]
        return sorted({symbol for term in terms for symbol in term.free}, key=lambda symbol: symbol.name)

    def _proposed(self, rule: Rule) -> Term | Relation | None:
        def rewritten(term: Term) -> Term:
            return rule.rewrite(_unhidden(term, self.context) if rule in calculus.RULES else term, self.context)

        try:
            if isinstance(self.line, Term):
                return None if reads_alike(term := rewritten(self.line), self.line) else term
            found = replace(self.line, left=rewritten(self.line.left), right=rewritten(self.line.right))
        except InputError:
            return None
        return None if found.latex() == self.line.latex() else found

    def _applied(self, rule: Rule) -> Draft:
        line = self._proposed(rule)
        if line is None:
            others = ", ".join(self.rules()) or "none"
            raise InputError(f"{rule.name} ({rule.formula}) does nothing to {self.line}. Rules that do: {others}")
        if isinstance(line, Term):
            return self._continued("=", line, rule.name, None)
        assert isinstance(self.line, Relation)
        proof = Proof.resuming(self)
        if line.sign == "=":
            proof.deduce(line, [(t.UNITY, self.line)], rule.name)
        else:
            proof.step(rule.name, line, judge(line, self.context.assuming(self.line)))
        return self._grown(proof, line)

    def _continued(self, sign: t.Sign, term: Term, rule: str, reason: Phrase | None) -> Draft:
        proof = Proof.resuming(self)
        before = self.line.right if isinstance(self.line, Relation) else self.line
        if sign == "=" and reads_alike(term, before):
            raise InputError(f"{term} is the same as the line before")
        claim = Relation(before, sign, term)
        last = self.blocks[-1]
        continues = isinstance(last, Step) or (isinstance(last, Premise) and len(self.premises) < 2)
        if isinstance(last, Paragraph) and last.text.key == "opening.own":
            proof.sections[-1][1].pop()  # the first line now shows it
        proof.step(rule, claim, judge(claim, self.context.assuming(*self.premises)), reason, continues=continues)
        if isinstance(self.line, Term):
            return self._grown(proof, term)
        # a = b ≥ c says a ≥ c; after any other pair of signs, only the last link is kept.
        joined = sign if self.line.sign == "=" else self.line.sign if sign in ("=", self.line.sign) else None
        return self._grown(proof, Relation(self.line.left, joined, term) if joined else claim)

    def _stated(self, claim: Relation, reason: Phrase | None) -> Draft:
        if isinstance(self.line, Term) and claim.left == self.line:
            return self._continued(claim.sign, claim.right, "stated", reason)
        proof = Proof.resuming(self)
        proof.step("stated", claim, judge(claim, self.context.assuming(*self.premises, *self._reached)), reason)
        return self._grown(proof, claim.right if isinstance(self.line, Term) else claim)

    @property
    def _reached(self) -> list[Relation]:
        """The last equation, which may rest on a division that the premises alone do not allow."""
        return [self.line] if isinstance(self.line, Relation) and self.line not in self.premises else []

    def _grown(self, proof: Proof, line: Term | Relation) -> Draft:
        return _draft(proof, line, self.premises)


def start(formula: object, given: object = (), **options: Any) -> Draft:
    r"""Begins a derivation of your own from a formula, a definition with :=, or equations to be solved.

    Go on with `apply(rule)`, `then(line)`, `set_to_zero()` and `solve(name)`; `rules()` shows what each rule would do.
    `given` holds declarations, and `options` are those of `derive.options.Options`, such as `lang="ko"`.

    >>> d = start(r"\sum_i (x_i - \bar x)").apply("split", "means")
    >>> d.line
    0
    >>> start("2 w + 3 = 7").solve("w").result["w"]
    2
    """
    proof = Proof("derivation", phrase("title.own"), Options.load(**options))
    if _is_relation(formula) and not (isinstance(formula, str) and re.search(r":=|\\coloneqq|≔", formula)):
        claim = read_claim(formula, given)
        declare(proof, claim.context, [side for each in claim.relations for side in (each.left, each.right)])
        for relation in claim.relations:
            _ = t.sub(relation.left, relation.right).shape
            proof.impose(relation)
        return _draft(proof, claim.relations[-1], claim.relations)
    found: Formula = read_formula(formula, given)
    declare(proof, found.context, [found.term])
    if found.head is None:
        proof.write(Paragraph(phrase("opening.own", formula=found.term)))
    else:
        proof.define(found.head, found.term)
    return _draft(proof, found.term, ())


def _draft(proof: Proof, line: Term | Relation, premises: tuple[Relation, ...]) -> Draft:
    results: tuple[tuple[Sym | str, Term], ...] = (("value", line),) if isinstance(line, Term) else ()
    if isinstance(line, Relation) and line.sign == "=" and isinstance(line.left, Sym):
        results = ((line.left, line.right),) if line.left not in line.right.free else ()
    done = proof.finish()
    found: dict[str, Any] = {each.name: getattr(done, each.name) for each in fields(Derivation)} | {"results": results}
    return Draft(**found, line=line, premises=premises)


def _is_relation(line: object) -> bool:
    """A sign in a subscript, as under Σ, makes no relation."""
    if isinstance(line, str):
        return bool(_ANY_SIGN.search(re.sub(r"_\s*\{(?:[^{}]|\{[^{}]*\})*\}", "", line)))
    return isinstance(line, Relation) or bool(getattr(line, "is_Relational", False))


def _rule_named(name: object) -> Rule:
    spelled = re.sub(r"[\s_]+", "-", str(name).strip().lower()).replace("center", "centre")
    if spelled not in RULES:
        close = get_close_matches(spelled, RULES, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError(f"there is no rule {name!r}.{hint} The rules are: {', '.join(sorted(RULES))}")
    return RULES[spelled]


def _unhidden(term: Term, context: Context) -> Term:
    """With the definitions put in that hide the variable of a derivative."""

    def local(part: Term) -> Term | None:
        if isinstance(part, t.Derivative):
            body = written_out(_unhidden(part.body, context), [calculus.symbol_of(part.variable)], context)
            return replace(part, body=body)
        return None

    return outermost(term, local)
