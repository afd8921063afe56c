"""Formulas to NumPy functions, and Python functions back to formulas."""

from derive.codegen.compiled import Function, compile_function, function
from derive.codegen.typesetting import latexify
from derive.codegen.verification import verify_code

__all__ = ["Function", "compile_function", "function", "latexify", "verify_code"]
