"""Finds and judges the equations of a document that somebody has already written.

sources, macros, scanner     files to formulas
chains, sides                formulas to relations
knowledge, prose             what the document has said
attempts                     a relation, put to the kernel in each setting
mistakes, repairs, arithmetic      whether a false line is a mistake, and how to mend it
document, findings           the role of each relation, and the result
"""

from derive.notes.checking import check
from derive.notes.findings import Finding, Report

__all__ = ["Finding", "Report", "check"]
