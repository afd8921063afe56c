"""Terms to SymPy and back. Only trees cross: no text is ever parsed by SymPy.

>>> import sympy
>>> x, y = sympy.IndexedBase("x"), sympy.IndexedBase("y")
>>> w, b, i, n = sympy.symbols("w b i n")
>>> loss = sympy.Sum((y[i] - w * x[i] - b) ** 2, (i, 1, n))
>>> to_sympy(from_sympy(loss)) == loss
True
"""

from derive.bridge.inward import facts_of, from_sympy
from derive.bridge.outward import to_sympy

__all__ = ["facts_of", "from_sympy", "to_sympy"]
