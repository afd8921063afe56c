"""A section being written about particular numbers. Its lines go to the kernel with those numbers put in."""

from dataclasses import replace

from derive import terms as t
from derive.derivation import Derivation
from derive.examples.sample import Sample
from derive.options import Options
from derive.rules.proof import Proof
from derive.rules.rule import reads_alike
from derive.steps import Section, phrase
from derive.terms import Relation, Sym, Term


class Page(Proof):
    def __init__(self, title: str, sample: Sample | None = None) -> None:
        """`title` is the key of a text."""
        super().__init__("", phrase(title), Options())
        self.sample = sample or Sample({}, t.Context())

    def equalities(self, start: Term, *links: tuple[Term, str], begun: bool = False) -> None:
        """A chain from `start` through each term, with its rule. A line that would read like the last is left out."""
        terms = [start, *[term for term, _ in links]]
        kept = [link for before, link in zip(terms, links, strict=False) if not reads_alike(before, link[0])]
        for place, (term, rule) in enumerate(kept, 1):
            claim, reason = Relation(start, "=", term), phrase(f"example.reason.{rule}")
            self.step(rule, claim, self.sample.judge(claim), reason, continues=begun, main=place == len(kept))
            start, begun = term, True

    def done(self, own_page: bool = False) -> Section:
        return Section(self.found.title, self.finish().blocks, own_page)


def name_of_loss(derivation: Derivation) -> Sym:
    """The E of E(w, b)."""
    heads = [definition.head for definition in derivation.context.definitions]
    named = [each for each in (derivation.loss, *reversed(heads)) if isinstance(each, t.Apply)]
    return Sym(next((each.name for each in named if each.args == derivation.parameters), "f"))


def at_any_point(term: Term) -> Term:
    """wxᵢ + b as wx + b."""
    if isinstance(term, t.Entry) and isinstance(term.base, Sym) and len(term.indices) == 1 and term.indices[0].free:
        return replace(term.base, declared=term.shape, font=term.base.font if term.shape != t.SCALAR else "")
    return term.map(at_any_point)
