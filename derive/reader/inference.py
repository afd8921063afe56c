"""Finds the most general shapes that fit.

A `Trial` unifies the sizes under one choice of which letters are numbers. `infer` starts from the usual choice (lower
case is a number, a capital is a matrix) and changes the letters of a place that does not fit, fewest changes first.
Declared shapes never change: where they do not fit, the misfit stays for the kernel to report.
"""

import heapq
import re
from collections.abc import Iterable
from itertools import count as counter

from derive import terms as t
from derive.reader.problem import Dot, Key, Problem, is_capital, key_of
from derive.reader.trial import Trial
from derive.terms import ONE

_TRIALS = 48
_PATIENCE = 9
_PATIENCE_ONCE_FITTING = 5
_USUAL_VECTORS = ("x", "y", "u", "v", "z")


def infer(problem: Problem) -> Trial:
    surely_wide = _surely_wide(problem.parts) | _whole_variables(problem)
    best = _search(problem, surely_wide)
    if not best.clashes:
        return best
    # Where many letters must change at once, as the iterates of a vector do, single changes do not get there.
    latin = [key for key in best.wide if not key.data and re.match(r"(\\hat\{)?([a-z]|\\theta|\\beta)", key.name)]
    vectors = Trial(problem, surely_wide, dict.fromkeys(latin, True))
    return best if vectors.clashes else vectors


def _search(problem: Problem, surely_wide: set[Key]) -> Trial:
    best = Trial(problem, surely_wide, {})
    if best.cost != (0, 0) and _is_about_numbers(problem):
        numbers = Trial(problem, surely_wide, {key: False for key in best.wide if is_capital(key.name)})
        if not numbers.clashes:
            return numbers
    order = counter()
    pending = [(best.cost, next(order), best)]
    seen: set[frozenset[tuple[Key, bool]]] = set()
    fruitless = 0
    while pending and best.cost != (0, 0):
        trial = heapq.heappop(pending)[2]
        for key in _suspects(trial):
            choices = trial.choices | {key: not trial.wide[key]}
            if frozenset(choices.items()) in seen:
                continue
            if fruitless >= (_PATIENCE if best.clashes else _PATIENCE_ONCE_FITTING) or len(seen) >= _TRIALS:
                return best
            seen.add(frozenset(choices.items()))
            changed = Trial(problem, surely_wide, choices)
            heapq.heappush(pending, (changed.cost, next(order), changed))
            best, fruitless = (changed, 0) if changed.cost < best.cost else (best, fruitless + 1)
            if changed.cost < trial.cost:
                heapq.heappush(pending, (trial.cost, next(order), trial))
                break
    return best


def _surely_wide(parts: list[t.Term]) -> set[Key]:
    """The letters that are transposed, in a norm or in an inner product, and the data with two indices."""
    wide: list[t.Term] = []
    gradients = [part.variable for part in parts if isinstance(part, t.Derivative) and part.style == "nabla"]
    for part in parts:
        if not part.parts:
            continue
        if isinstance(part, t.Transpose | t.Norm) or (isinstance(part, Dot) and part.inner):
            wide += [arg for arg in part.parts if not (isinstance(arg, t.Entry) and len(arg.indices) > 1)]
        elif isinstance(part, t.Entry) and len(part.indices) > 1:
            wide.append(part)
        elif isinstance(part, t.Mul) and isinstance(last := part.factors[-1], t.Sym):
            match part.factors[-2]:
                case t.Transpose(t.Sym(name)) if not is_capital(name) or last in gradients:
                    wide.append(last)
                case t.Sym(name) if is_capital(name) and last in gradients:
                    wide.append(last)
    return {key for part in wide if (key := key_of(part))}


def _whole_variables(problem: Problem) -> set[Key]:
    """The w of ∇_w or of J(w), where the formula has only its entries w_j."""
    scopes: list[tuple[tuple[t.Term, ...], list[t.Term]]] = []
    scopes += [((part.variable,), [part.body]) for part in problem.parts if isinstance(part, t.Derivative)]
    scopes += [(each.head.args, [each.body]) for each in problem.definitions.values() if isinstance(each.head, t.Apply)]
    formulas = [line for line in problem.subjects if isinstance(line, t.Term) and line.parts]
    scopes += [((line,), formulas) for line in problem.subjects if isinstance(line, t.Sym)]
    whole = set()
    for variables, terms in scopes:
        parts = [part for term in terms for part in term.walk()]
        bases = [part.base for part in parts if isinstance(part, t.Entry)]
        whole |= {Key(s.name) for s in variables if isinstance(s, t.Sym) and 0 < bases.count(s) == parts.count(s)}
    return whole


def _is_about_numbers(problem: Problem) -> bool:
    """Whether the formula has data or functions, and no sign of a matrix: then the A of A sin x_i is a number."""
    kinds = {type(part) for part in problem.parts}
    traced = any(isinstance(part, t.Call) and part.name in t.OF_MATRICES for part in problem.parts)
    return bool(kinds & {t.Entry, t.Call, t.Const}) and not (
        traced or kinds & {t.Transpose, t.Norm, t.Identity, t.Matrix}
    )


def _suspects(trial: Trial) -> list[Key]:
    """The letters to try the other way, likeliest first."""
    keys = [key for place in trial.clashes[:1] + trial.strains for key in _keys(place, trial.problem, set())]
    if not trial.clashes:
        keys += [key for key, shape in trial.general if ONE in trial.shape(shape)[: 1 + is_capital(key.name)]]
    free = [key for key in dict.fromkeys(keys) if key in trial.wide and key not in trial.surely_wide]
    return sorted(free, key=lambda key: (trial.wide[key], key.name not in _USUAL_VECTORS))


def _keys(terms: Iterable[t.Term], problem: Problem, seen: set[str]) -> list[Key]:
    keys: list[Key] = []
    for term in terms:
        for part in reversed(list(term.walk())):
            name = part.name if isinstance(part, t.Sym | t.Apply) else ""
            if name in problem.definitions and name not in seen:
                seen.add(name)
                keys += _keys([problem.definitions[name].body], problem, seen)
            elif key := key_of(part):
                keys.append(key)
    return keys
