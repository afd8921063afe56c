"""Whether a Python function computes a formula.

Its source is read as a term where it can be, and the kernel compares the two. It is also run, on float arrays at the
kernel's examples, so a proof stands only if the code that really runs agrees with it.
"""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from derive import terms as t
from derive.bridge.spelling import term_name
from derive.codegen.arguments import Arguments
from derive.codegen.indices import collected, free_ranges, renumbered
from derive.codegen.reading import library
from derive.codegen.reading.arrays import argument
from derive.codegen.reading.interpreter import Interpreter, lifted
from derive.codegen.reading.source import Unsupported, source_of
from derive.codegen.running import Runner
from derive.errors import InputError
from derive.kernel import Status, Verdict, judge, unfold
from derive.kernel.observation import judge_observed
from derive.reader import Given, read_formula
from derive.terms import Context, Relation, Sym, Term

_ROUNDED = 14
"""A float with more digits than this is taken to be rounded, as 1/3 and √2 are."""


def verify_code(function: Callable[..., Any], formula: object, given: Given = ()) -> Verdict:
    r"""Says whether a NumPy function computes a formula, whose symbols are its parameters, matched by name.

    The status is "proved" if the source reads as the formula, "tested" if the function could only be run, or "refuted",
    with a small input. Vectors are float arrays of one axis. In the verdict, the code is the left side.

    >>> verify_code(lambda x: x.var(), r"\frac{1}{n} \sum_i (x_i - \bar x)^2").status
    'proved'
    >>> verify_code(lambda x: x.var(), r"\frac{1}{n - 1} \sum_i (x_i - \bar x)^2").status
    'refuted'
    """
    if not callable(function):
        raise InputError(f"expected a function first and then its formula, not {function!r:.60}")
    read = read_formula(formula, given)
    term, context = _counted_from_one(read.term, read.context)
    unfolded = unfold(term, context)
    symbols, unused = _matched(function, Arguments([unfolded]))
    try:
        verdict = _read(function, symbols | unused, term, unfolded, context)
    except (Unsupported, t.Misfit) as error:
        if unused:
            raise InputError(
                f"the formula has no {', '.join(unused)}, so the function cannot be run; {error}"
            ) from None
        verdict = None
    if verdict is not None and (verdict.witness or unused):
        return verdict
    name = t.Apply(
        term_name(getattr(function, "__name__", "f").strip("<>_").replace("lambda", "f")),
        tuple(symbols.values()),
        0,
        term.shape,
    )
    claim, runner = Relation(name, "=", term), Runner(function, symbols, unfolded)
    observed = judge_observed(claim, context, runner.observe)
    if observed.status is Status.REFUTED:
        return observed
    is_proved = verdict is not None and verdict.status is Status.PROVED
    if fault := runner.hole() or (not is_proved and runner.fault_on_larger_input(context)):
        return Verdict(Status.REFUTED, claim, reason=fault)
    return verdict if verdict is not None and verdict.status in (Status.PROVED, Status.TESTED) else observed


def _counted_from_one(term: Term, context: Context) -> tuple[Term, Context]:
    """An array starts at the first entry that the formula uses, be that x_0 or x_1."""
    terms = [
        unfold(each, context) for each in (term, *[side for fact in context.facts for side in (fact.left, fact.right)])
    ]
    moved = renumbered(terms)
    if moved == terms:
        return term, context
    facts = zip(moved[1::2], [fact.sign for fact in context.facts], moved[2::2], strict=True)
    return moved[0], Context(facts=tuple(Relation(*fact) for fact in facts))


def _matched(function: Callable[..., Any], arguments: Arguments) -> tuple[dict[str, Sym], dict[str, Sym]]:
    """The symbol of each parameter, and a number for each that is required but not in the formula."""
    try:
        declared = list(inspect.signature(function).parameters.values())
    except ValueError:
        raise InputError(f"the parameters of {function!r:.60} are not known: wrap it in a lambda") from None
    spellings = {symbol.name: symbol for symbol in arguments.names} | {
        name: symbol for symbol, name in arguments.names.items()
    }
    symbols, unused = {}, {}
    for parameter in declared:
        name = parameter.name
        if symbol := spellings.get(name) or spellings.get(term_name(name.strip("_"))):
            symbols[name] = symbol
        elif parameter.kind is parameter.VAR_KEYWORD:
            symbols |= {key: symbol for key, symbol in arguments.parameters.items() if symbol not in symbols.values()}
        elif parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL:
            unused[name] = Sym(term_name(name))
    missing = [name for name, symbol in arguments.parameters.items() if symbol not in symbols.values()]
    if missing and (unused or not symbols):
        takes = ", ".join(parameter.name for parameter in declared)
        needs = ", ".join(arguments.parameters)
        raise InputError(f"the function takes ({takes}), but the formula needs ({needs}): use the same names")
    return symbols, unused


def _read(function: object, symbols: Mapping[str, Sym], term: Term, unfolded: Term, context: Context) -> Verdict:
    source = source_of(function)
    arguments = {name: lifted(value) for name, value in source.defaults.items()}
    arguments |= {name: argument(symbol) for name, symbol in symbols.items()}
    if set(arguments) != set(source.parameters):
        raise Unsupported("its parameters are not those that it declares")
    sides = [side for fact in context.facts for side in (fact.left, fact.right)]
    parts = [part for each in (term, unfolded, *sides, *symbols.values()) for part in each.walk()]
    names = {part.name for part in parts if isinstance(part, Sym | t.Apply)} | {
        each.name for each in context.definitions
    }
    bound = {part.index.name for part in parts if isinstance(part, t.Binder)} - {s.name for s in unfolded.free}
    letters = {letter for part in parts for size in part.shape for letter in size.letters}
    interpreter = Interpreter(source, arguments, map(Sym, names - bound | letters))
    result = library.as_array(interpreter, interpreter.result())
    if ranges := free_ranges(unfolded):
        lengths = [t.sub(limits.last, t.sub(limits.first, t.UNITY)) for limits in ranges.values()]
        if term.shape != t.SCALAR or list(map(collected, lengths)) != [
            collected(t.count(size)) for size in result.sizes
        ]:
            raise Unsupported("the result has another shape than the formula")
        left = result.at(*[collected(t.sub(index, t.sub(limits.first, t.UNITY))) for index, limits in ranges.items()])
    else:
        left = interpreter.whole(result)
        left = t.transpose(left) if len(result.sizes) == 1 and term.shape.rows == t.ONE else left
        if left.shape != term.shape:
            raise Unsupported("the result has another shape than the formula")
    verdict = judge(Relation(left, "=", term), context.defining(*interpreter.definitions))
    written = [part for each in (left, *[each.body for each in interpreter.definitions]) for part in each.walk()]
    if verdict.witness and any(map(_is_rounded, written)):
        raise Unsupported("a constant is rounded, so only running the code can tell")
    return verdict


def _is_rounded(term: Term) -> bool:
    return isinstance(term, t.Num) and float(f"{float(term.value):.{_ROUNDED}g}") != float(term.value)
