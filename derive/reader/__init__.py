r"""Reads LaTeX, as lecturers write it, into terms with shapes. What it cannot read it refuses, with a caret.

Read it in this order:

    formulas, setting                                   the ways in, and the order of the passes
    spellings, tokens, cursor                           text to tokens
    atoms, parser, statements, ellipses                 tokens to `syntax`
    properties, idioms                                  set phrases, respelled
    positions, usage, conventions, roles                what each letter is
    letters, meaning                                    syntax to terms with no shapes: a `problem`
    sizes, trial, inference, shaping                    the shapes
    refusals                                            readings that would mislead

>>> claim = read_claim(r"\|y - Xw\|^2 \ge 0")
>>> sorted((symbol.name, str(symbol.shape)) for symbol in claim.relations[0].left.free)
[('X', 'n×p'), ('w', 'p×1'), ('y', 'n×1')]
"""

from derive.reader.formulas import Claim, Formula, Given, read_claim, read_formula
from derive.reader.syntax import Reading, Unreadable

__all__ = ["Claim", "Formula", "Given", "Reading", "Unreadable", "read_claim", "read_formula"]
