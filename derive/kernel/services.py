"""The kernel's calculations, for those who propose steps or run them. Nothing here makes a verdict."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from flint import ctx, fmpq

from derive import terms as t
from derive.errors import InputError, TooLarge
from derive.kernel.algebra import Algebra
from derive.kernel.ambiguity import refuse_ambiguous
from derive.kernel.evaluation import Evaluation
from derive.kernel.judgement import NOTHING
from derive.kernel.limits import EVALUATION_STEPS, Budget
from derive.kernel.proof import CAPACITIES, learn
from derive.kernel.ratios import OutOfAtoms
from derive.kernel.sampling import STYLES
from derive.kernel.search import LEVELS, Search
from derive.kernel.signs import Signs
from derive.kernel.survey import Survey
from derive.kernel.unfolding import Unfolding, unguarded
from derive.kernel.values import PRECISION, NoValue, Value, matrix, shown
from derive.terms import SCALAR, Context, Relation, Sym, Term


def unfold(term: Term, context: Context = NOTHING) -> Term:
    """The term with definitions put in and derivatives taken, untidied. A gradient is a sum over `Unit` vectors."""
    unfolding = Unfolding(context)
    unfolded = unfolding(term)
    refuse_ambiguous((), context, unfolding)
    return unguarded(unfolded)


def normal(term: Term, context: Context = NOTHING) -> Term:
    """The term multiplied out, in no particular order. Σxᵢyᵢ comes out as xᵀy, and a gradient in matrix form."""
    unfolding = Unfolding(context)
    unfolded, facts = unfolding(term), unfolding.facts(context.facts)
    signs = Signs(facts, Survey([unfolded], facts))
    for capacity in CAPACITIES:
        try:
            algebra = Algebra(signs, capacity, written_out=False)
            learn(algebra, facts)
            return _readable(unguarded(algebra.blocks.term(algebra.grid(unfolded))))
        except OutOfAtoms:
            continue
        except ZeroDivisionError:
            raise NoValue(f"{term} divides by zero") from None
    raise TooLarge(f"the formula has more than {CAPACITIES[-1]} different parts")


def _readable(term: Term) -> Term:
    """With i, j, k for the algebra's own indices."""
    if isinstance(term, t.Sum):
        index = t.fresh_index(term.free)
        term = t.Sum(t.substitute(term.body, {term.index: index}), index, term.lower, term.upper, term.skip)
    return term.map(_readable)


def evaluate(term: Term, values: Mapping[Sym, Term], context: Context = NOTHING) -> Term:
    """The exact value, as a number or a `Matrix`; an irrational one to 17 digits. Sizes are read off the values."""
    unfolded = Unfolding(context)(term)
    survey = Survey([unfolded, *values.values()], [])
    budget = Budget(100 * EVALUATION_STEPS)
    with ctx.workprec(PRECISION):
        known: dict[Sym, Value] = {s: Evaluation(survey, {}, budget)(value) for s, value in values.items()}
        for symbol, value in list(known.items()):
            if symbol.shape != SCALAR:
                known[symbol] = value = matrix(1, 1, [value]) if values[symbol].shape == SCALAR else value
                for size, length in zip(symbol.shape, (value.nrows(), value.ncols()), strict=True):
                    count = fmpq(length - size.constant)
                    if len(size.letters) == 1 and known.setdefault(Sym(size.letters[0]), count) != count:
                        raise InputError(f"{symbol} is {symbol.shape}, which does not fit the other values")
        if (
            missing := [str(s) for s in (*survey.unknowns, *survey.counts, *survey.indices) if s not in known]
            + survey.functions
        ):
            raise InputError(f"no value is given for {', '.join(missing)}")
        return shown(Evaluation(survey, known, budget)(unfolded), 17)


def examples(terms: Sequence[Term], context: Context = NOTHING) -> Iterator[dict[Sym, Term]]:
    """Seeded exact points that meet the facts and give every term a value, small ones first. Counts are included."""
    unfolding = Unfolding(context)
    unfolded, facts = [unfolding(term) for term in terms], unfolding.facts(context.facts)
    search = Search(Relation(t.NOUGHT, "=", t.NOUGHT), Survey(unfolded, facts), facts)
    found = []
    with ctx.workprec(PRECISION), suppress(TooLarge):
        for point in search.points((*LEVELS, *search.sampler.levels_named()), STYLES):
            with suppress(NoValue):
                _ = [point(term) for term in unfolded]
                if not point.beyond:
                    found.append({name: value for name, value in search.values(point) if isinstance(name, Sym)})
    yield from found
