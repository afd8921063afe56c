"""Fills the templates that frame a document. They write <<value>> and <% statement %>, as LaTeX is full of braces."""

from functools import cache
from typing import Any


def filled(template: str, **values: object) -> str:
    """Values go in as they are: each format has escaped its text already."""
    return str(_environment().get_template(template).render(values))


@cache
def _environment() -> Any:
    import jinja2

    return jinja2.Environment(
        loader=jinja2.PackageLoader("derive.render"),
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
