"""Decides whether a row sums up the others. With numbers in all the right places, it would pass for a point."""

import re
from collections.abc import Sequence

import numpy as np

from derive.errors import InputError
from numeric.arrays import Floats

_CLOSING_ROWS = 8
_SUFFIX = r"\s*(\(.*\))?\s*:?\s*"
_TOTAL = re.compile(rf"\s*((grand |sub-? ?)?totals?|(.*\s)?(합\s*계|총\s*계|소\s*계|총\s*합)){_SUFFIX}", re.IGNORECASE)
# These may also be a grade or a group, so they count only near the end, and only once.
_STATISTIC = re.compile(
    rf"\s*(sum|mean|average|avg|median|overall|sd|st\.? ?dev|합|계|전\s*체|평\s*균|중앙값|표준\s*편차){_SUFFIX}",
    re.IGNORECASE,
)


def refuse_labelled(labels: Sequence[str], rows: Sequence[int]) -> None:
    """`labels` are the cells of a column that is not fitted."""
    found = [labels.index(label) for label in filter(_TOTAL.fullmatch, set(labels))]
    for at in range(max(2, len(labels) - _CLOSING_ROWS), len(labels)):
        if _STATISTIC.fullmatch(labels[at]) and labels.count(labels[at]) == 1:
            found.append(at)
    if found and len(set(labels)) > 1:
        row, label = rows[min(found)], labels[min(found)].strip()
        raise InputError(f"row {row} is labelled {label!r}, so it is not a data point; remove it, or change the label")


def refuse_unlabelled(columns: Sequence[Floats], rows: Sequence[int]) -> None:
    """A last row that is the sum of the others in every column is no accident, unless all lie on one line through 0."""
    with np.errstate(all="ignore"):
        totals = all(column[-1] and abs(column[:-1].sum() / column[-1] - 1) < 1e-12 for column in columns)
        if totals and len(rows) > 4 and not np.allclose(*(columns[j] / columns[j][-1] for j in (0, -1))):
            raise InputError(f"row {rows[-1]} is the sum of the rows above it, so it is not a data point; remove it")
