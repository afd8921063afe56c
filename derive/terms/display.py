"""Lets terms and relations show themselves at the prompt. The printers are in `derive.render`."""

from typing import Any


class Displayed:
    def latex(self: Any) -> str:
        from derive.render.latex import latex

        return latex(self)

    def __repr__(self: Any) -> str:
        from derive.render.plain import plain

        return plain(self)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"
