"""Refuses a reading that could be formed but is unlikely to be what was meant, as its verdict would mislead."""

from derive import terms as t
from derive.errors import InputError
from derive.reader.problem import Key, key_of
from derive.reader.roles import Roles
from derive.reader.trial import Trial
from derive.terms import SCALAR


def refuse_misreadings(trial: Trial, roles: Roles) -> None:
    for letter in roles.sizes:
        if _is_wide(trial, Key(letter)):
            raise InputError(f"{letter} is used both as a size and as a vector or a matrix")
    for part in trial.problem.parts:
        if isinstance(part, (t.Transpose, t.Norm)) and part.arg.parts and not trial.clashes:
            _refuse_numbers_as_vectors(part, trial)
        elif isinstance(part, t.Sum) and _runs_over_a_vector(part, trial):
            raise InputError("a sum over the entries of a vector needs an index, or 1_n^T in its place")


def refuse_guessed_misfit(trial: Trial) -> None:
    """Shapes that do not fit refute a claim, so they must not be the reader's own guesses."""
    parts = [part for place in trial.clashes for term in place for part in term.walk()]
    guessed = any(isinstance(part, t.Apply) or trial.wide.get(key_of(part) or Key("")) is False for part in parts)
    if guessed and not trial.problem.declared:
        raise InputError(r"no shapes were found that fit: declare them, as in X \in \mathbb{R}^{n \times p}")


def _runs_over_a_vector(total: t.Sum, trial: Trial) -> bool:
    is_blind = total.style == "bare" and total.index not in total.body.free
    return is_blind and any(_is_wide(trial, Key(symbol.name)) for symbol in total.body.free)


def _is_wide(trial: Trial, key: Key) -> bool:
    return trial.shape(trial.shapes.get(key, SCALAR)) is not SCALAR


def _refuse_numbers_as_vectors(term: t.Transpose | t.Norm, trial: Trial) -> None:
    parts = list(term.arg.walk())
    bases = {id(part.base) for part in parts if isinstance(part, t.Entry)}
    plain = [Key(part.name) for part in parts if isinstance(part, t.Sym) and id(part) not in bases]
    for key in plain:
        if trial.wide.get(key) is False and Key(key.name, True) in trial.shapes:
            raise InputError(f"a number cannot be added to the vector {t.Sym(key.name)}: multiply it by 1_n")
    only_letters = all(isinstance(part, t.Sym | t.Mul | t.Add | t.Neg) for part in parts)
    if isinstance(term, t.Transpose) and only_letters and all(trial.wide.get(key) is False for key in plain):
        raise InputError(r"a prime or a transpose stands on plain numbers: for a derivative, write \frac{d}{dx}")
