"""Formulas to NumPy functions, and Python functions back to formulas."""

from derive.codegen.compiled import Function, compile_function, function

__all__ = ["Function", "compile_function", "function"]
