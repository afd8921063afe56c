"""Finds the most general shapes that fit.

A `Trial` unifies the sizes under one choice of which letters are numbers. `infer` starts from the usual choice (lower
case is a number, a capital is a matrix) and changes the letters of a place that does not fit, fewest changes first.
Declared shapes never change: where they do not fit, the misfit stays for the kernel to report.
"""

import heapq
from collections.abc import Iterable
from itertools import count as counter

from derive import terms as t
from derive.reader.problem import Dot, Key, Problem, is_capital, key_of
from derive.reader.trial import Trial
from derive.terms import ONE

_TRIALS = 48
_TRIALS_ONCE_FITTING = 10
_USUAL_VECTORS = ("x", "y", "u", "v", "z")


def infer(problem: Problem) -> Trial:
    surely_wide = _surely_wide(problem.parts)
    best = Trial(problem, surely_wide, {})
    order = counter()
    pending = [(best.cost, next(order), best)]
    seen: set[frozenset[tuple[Key, bool]]] = set()
    while pending and best.cost != (0, 0):
        trial = heapq.heappop(pending)[2]
        for key in _suspects(trial):
            choices = trial.choices | {key: not trial.wide[key]}
            if frozenset(choices.items()) in seen:
                continue
            if len(seen) >= (_TRIALS if best.clashes else _TRIALS_ONCE_FITTING):
                return best
            seen.add(frozenset(choices.items()))
            changed = Trial(problem, surely_wide, choices)
            heapq.heappush(pending, (changed.cost, next(order), changed))
            if changed.cost < best.cost:
                best = changed
            if changed.cost < trial.cost:
                heapq.heappush(pending, (trial.cost, next(order), trial))
                break
    return best


def _surely_wide(parts: list[t.Term]) -> set[Key]:
    """The letters that are transposed, in a norm or in an inner product, and the data with two indices."""
    wide: list[t.Term] = []
    gradients = [part.variable for part in parts if isinstance(part, t.Derivative) and part.style == "nabla"]
    for part in parts:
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
