"""What a rule is: a named way of rewriting a formula, which may decline.

No rule is trusted: the kernel judges each line that one proposes.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from derive import terms as t
from derive.steps import Phrase, phrase
from derive.terms import Context, Term

Rewrite = Callable[[Term, Context], Term]
Local = Callable[[Term], Term | None]


@dataclass(frozen=True)
class Rule:
    """The reason printed beside its line is the text `rule.<name>`."""

    name: str
    rewrite: Rewrite

    def __call__(self, term: Term, context: Context = Context()) -> Term | None:  # noqa: B008  (it is frozen)
        """The rewritten formula, or None where the rule has nothing to do."""
        rewritten = self.rewrite(term, context)
        return None if reads_alike(rewritten, term) else rewritten

    @property
    def formula(self) -> str:
        """The first line of its docstring."""
        return (self.rewrite.__doc__ or "").splitlines()[0]

    @property
    def reason(self) -> Phrase:
        return phrase(f"rule.{self.name}")


RULES: dict[str, Rule] = {}
"""Every rule by name, in the order of definition."""


def rule(rewrite: Rewrite) -> Rule:
    """Makes a rule of a function, named after it with hyphens."""
    made = Rule(rewrite.__name__.replace("_", "-"), rewrite)
    RULES[made.name] = made
    return made


def reads_alike(one: Term, other: Term) -> bool:
    return one == other or one.latex() == other.latex()


def outermost(term: Term, local: Local) -> Term:
    """Applies `local` wherever it gives a term, without looking inside what it gave."""
    if (found := local(term)) is not None:
        return found
    return _mended(term, term.map(lambda part: outermost(part, local)))


def replaced(term: Term, parts: Mapping[Term, Term]) -> Term:
    """Unlike `substitute`, it reaches what holds a sum's own index, such as the residual within the sum."""
    return outermost(term, parts.get)


def innermost(term: Term, local: Local) -> Term:
    """Applies `local` to the parts of a term first, and then to the term that they make."""
    term = _mended(term, term.map(lambda part: innermost(part, local)))
    return local(term) or term


def _mended(old: Term, new: Term) -> Term:
    """Removes the `+ 0`, `1 ·` and idle brackets that new parts have brought, and keeps the author's own."""
    if new == old:
        return old
    match new:
        case t.Neg(arg):
            return t.neg(arg)
        case t.Div(top, bottom):
            return t.div(top, bottom)
        case t.Transpose(arg):
            return t.transpose(arg)
        case t.Binder(body) if t.is_zero(body):
            return body
        case t.Add() | t.Mul():
            parts: list[Term] = []
            for before, after in zip(old.parts, new.parts, strict=True):
                parts += after.parts if type(after) is type(new) and type(before) is not type(new) else [after]
            if isinstance(new, t.Mul) and any(map(t.is_zero, parts)):
                return t.zero(new.shape)
            kept = tuple(p for p in parts if not t.is_zero(p) and (p != t.UNITY or isinstance(new, t.Add)))
            if len(kept) < 2:
                return kept[0] if kept else parts[0]
            if isinstance(new, t.Add):
                return t.Add(kept)
            numbers = [part for part in kept if isinstance(part, t.Num)]
            return t.Mul(
                kept
                if len(numbers) != 1 or isinstance(kept[0], t.Div)
                else (*numbers, *[part for part in kept if part not in numbers])
            )
    return new


def size(term: Term) -> int:
    """Roughly how many signs it takes to write."""
    if isinstance(term, t.Entry | t.Mean):
        return size(term.parts[0])
    if isinstance(term, t.Sum):
        return 3 + size(term.body)
    return sum(map(size, term.parts)) + (not isinstance(term, t.Mul | t.Neg))
