"""Finds and judges the equations of a document that somebody has already written.

Read it in this order:

    checking                                            which files
    sources, visible, directives, macros, scanner       files to formulas
    chains, sides, links                                formulas to relations
    document, knowledge, prose                          the role of each relation, and what has been said so far
    judging, settings, attempts                         a relation, put to the kernel in each setting and reading
    mistakes, misfits, arithmetic, repairs, defence     whether a false line is a mistake, and how to mend it
    findings                                            the result
"""

from derive.notes.checking import check
from derive.notes.findings import Finding, Report

__all__ = ["Finding", "Report", "check"]
