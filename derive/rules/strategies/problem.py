"""States a formula at the head of a derivation, with its name, its shapes and all that was declared about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive import terms as t
from derive.errors import InputError, TooLarge
from derive.reader import Formula, read_formula
from derive.rules.algebra import meaning
from derive.rules.calculus import by, own_slope, symbol_of
from derive.rules.proof import Proof
from derive.rules.rule import outermost, size
from derive.rules.strategies.preparation import prepared
from derive.steps import Membership, Premise, Value, phrase
from derive.terms import SCALAR, Context, Sym, Term

MOST_VARIABLES = 6
LARGEST_FORMULA = 200
"""In signs, once the definitions are put in."""


@dataclass(frozen=True)
class Problem:
    """`head` is the E(w, b) that names the formula, and `body` the formula in the form that is differentiated."""

    head: t.Apply
    body: Term
    variables: tuple[Term, ...]

    @property
    def name(self) -> Sym:
        return Sym(self.head.name, self.body.shape)

    @property
    def parameters(self) -> tuple[Sym, ...]:
        return tuple(map(symbol_of, self.variables))

    def at(self, *point: Term) -> t.Apply:
        return replace(self.head, args=point)

    def rate(self, variable: Term) -> t.Derivative:
        """∂E/∂w."""
        alone = len(self.variables) == 1 and isinstance(variable, Sym) and variable.shape == SCALAR
        # Nothing says what the name of an arbitrary function depends on.
        subject = self.head if self.body == self.head else self.name
        return t.Derivative(subject, variable, "total") if alone else by(subject, variable)


def read(formula: object, wrt: object, given: object) -> Formula:
    """Without `wrt`, the variables are the arguments of the formula's name, or its only symbol."""
    found = read_formula(formula, given, variables=wrt)
    variables = found.variables
    if not variables:
        defined = {definition.name for definition in found.context.definitions}
        letters = sorted((symbol for symbol in found.term.free if symbol.name not in defined), key=str)
        variables = found.head.args if isinstance(found.head, t.Apply) else tuple(letters) if len(letters) == 1 else ()
    if not variables:
        raise InputError("name the variables with wrt (--wrt), separated by commas, such as w,b")
    if len(set(variables)) < len(variables):
        raise InputError(f"wrt names {next(v for v in variables if variables.count(v) > 1)} twice")
    if len(variables) > MOST_VARIABLES:
        raise TooLarge(f"wrt names more than {MOST_VARIABLES} variables: write them as one vector, as in X w")
    return replace(found, variables=tuple(variables))


def state(proof: Proof, formula: Formula, letter: str = "E") -> Problem:
    """Writes the formula down. The sentence that leads up to it is the caller's."""
    symbols = tuple(dict.fromkeys(map(symbol_of, formula.variables)))
    body = written_out(formula.term, symbols, formula.context)
    for symbol in symbols:
        if any(definition.name == symbol.name for definition in formula.context.definitions):
            raise InputError(f"{symbol} is defined by a formula, so it cannot be a variable")
        if symbol not in body.free:
            others = ", ".join(sorted(map(str, body.free))) or "none"
            raise InputError(f"{symbol} does not occur in the formula; its symbols are: {others}")
        if any(symbol in limit.free for part in body.walk() if isinstance(part, t.Binder) for limit in part.parts[2:]):
            raise InputError(f"{symbol} counts the terms of a sum, so it cannot be a variable")
    declare(proof, formula.context, [formula.term, *filter(None, [formula.head])])
    if isinstance(formula.term, t.Apply) and formula.term.args == symbols and not formula.term.primes:
        head = formula.term
    else:
        named = formula.head if isinstance(formula.head, Sym | t.Apply) else None
        if named is not None and named.name in {symbol.name for symbol in body.free}:
            raise InputError(f"{named.name} names the formula and also occurs in it")
        head = t.Apply(named.name if named else proof.letter(letter, *"LJF"), symbols, 0, body.shape)
        proof.define(head, formula.term)
    # The first line, if there is one, carries on from the definition.
    line = proof.chain(formula.term, begun=head != formula.term).to(body, "definition")
    body = prepared(line, formula.variables)
    for function in [each.head for each in formula.context.definitions if isinstance(each.head, t.Apply)]:
        is_used = any(isinstance(part, t.Apply) and part.name == function.name for part in body.walk())
        if is_used and (slope := own_slope(function, formula.context)):
            proof.say("setting.own-slope", name=Sym(function.name))
            proof.show(t.Relation(replace(function, primes=1), "=", slope), "differentiate")
    return Problem(head, body, formula.variables)


def declare(proof: Proof, context: Context, terms: Sequence[Term]) -> None:
    """Says the shapes of the vectors and matrices in the terms, and takes over the definitions and facts."""
    stated = [side for d in context.definitions for side in (d.head, d.body)]
    stated += [side for fact in context.facts for side in (fact.left, fact.right)]
    proof.reserve([*terms, *stated])
    defined = {definition.name for definition in context.definitions}
    shaped = [part for term in (*terms, *stated) for part in _shaped(term) if symbol_of(part).name not in defined]
    if shaped := list({symbol_of(part): part for part in shaped}.values()):
        proof.say("setting.shapes", shapes=statements(list(map(Membership, shaped))))
    if context.facts:
        proof.say("setting.facts", facts=statements(list(map(in_words, context.facts))))
    proof.write(*[Premise("definition", definition) for definition in context.definitions])
    known = proof.context.defining(*context.definitions).assuming(*context.facts)
    proof.context = replace(known, functions=known.functions | context.functions)


def statements(items: Sequence[Value]) -> Value:
    """A list of statements. Korean joins two nouns with a particle, but two statements with a comma."""
    return phrase("setting.both", first=items[0], second=items[1]) if len(items) == 2 else tuple(items)


def in_words(fact: t.Relation) -> Value:
    if fact.sign in "≻⪰" and t.is_zero(fact.right):
        return phrase("setting.definite" if fact.sign == "≻" else "setting.semidefinite", fact=fact)
    return fact


def _shaped(term: Term) -> list[Term]:
    """The vectors and matrices that are written as such. Data that only occurs as xᵢ needs no introduction."""
    if isinstance(term, t.Entry) and isinstance(term.base, Sym):
        return [term] if term.shape != SCALAR else []
    if isinstance(term, Sym):
        return [term] if term.shape != SCALAR else []
    return [found for part in term.parts for found in _shaped(part)]


def written_out(term: Term, symbols: Sequence[Sym], context: Context) -> Term:
    """With the definitions put in that hide one of the symbols."""
    hiding = {symbol.name for symbol in symbols}
    for _ in context.definitions:
        for definition in context.definitions:
            own = definition.head.args if isinstance(definition.head, t.Apply) else ()
            within = {
                part.name for part in definition.body.walk() if isinstance(part, Sym | t.Apply) and part not in own
            }
            if within & hiding:
                hiding.add(definition.name)

    def local(part: Term) -> Term | None:
        named = part.base if isinstance(part, t.Entry) else part
        if isinstance(part, t.Apply) and part.name not in hiding and own_slope(part, context):
            return None
        if isinstance(named, Sym | t.Apply) and (named.name in hiding or not part.free.isdisjoint(symbols)):
            return meaning(part, context) if not isinstance(part, t.Entry) or named.name in hiding else None
        return None

    while size(term) <= LARGEST_FORMULA:
        if (further := outermost(term, local)) == term:
            return term
        term = further
    raise TooLarge(f"written out, the formula has more than {LARGEST_FORMULA} signs")
