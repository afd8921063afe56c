"""Replacing symbols and subterms without capturing a summation index."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import chain, count

from derive.terms.tree import Binder, Sym, Term


def substitute(term: Term, values: Mapping[Sym, Term] | Mapping[Term, Term]) -> Term:
    """Replaces each free occurrence of a key, all at once. A key is a symbol or any other subterm.

    The variable of a derivative is replaced like any symbol, which is right for renaming only:
    take a derivative before putting a value in for its variable.
    """
    return _substitute(term, dict(values.items()))


def _substitute(term: Term, values: dict[Term, Term]) -> Term:
    if term in values:
        return values[term]
    if not term.parts or not any(key.free <= term.free for key in values):
        return term
    if not isinstance(term, Binder):
        return term.map(lambda part: _substitute(part, values))
    index, body = term.index, term.body
    inside = {key: value for key, value in values.items() if index not in key.free and key.free <= body.free}
    incoming = frozenset().union(*[value.free for value in inside.values()])
    if index in incoming:
        index = fresh_index(incoming | body.free)
        body = _substitute(body, {term.index: index})
    limits = replace(term, body=index).map(lambda part: _substitute(part, values))
    return replace(limits, body=_substitute(body, inside), index=index)


def fresh_index(taken: Collection[Sym]) -> Sym:
    """The first of i, j, k, l, i_1, i_2, … that is not taken."""
    names = {symbol.name for symbol in taken}
    return Sym(next(name for name in chain("ijkl", (f"i_{{{k}}}" for k in count(1))) if name not in names))
