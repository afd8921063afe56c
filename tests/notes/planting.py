"""Plants one slip at a time in the proved lines of correct notes, and counts what `derive check` makes of it.

    python -m tests.notes.planting FILE...

A slip is a change of text, made with no knowledge of the reader. A few leave the line true; they count as missed.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from derive.notes import check

SLIPS = {
    "sign": (r"(?<= )[-+](?= )", lambda found: "+" if found[0] == "-" else "-"),
    "square": (r"\^2", ""),
    "factor": (r"(?<=[ +-])2(?=[ \\a-zA-Z(])|(?<= )[nN] ?(?=\\bar)", ""),
    "transpose": (r"\^(T|\\top|\\mathrm\{T\})|(?<=X)'", " "),
}


def slips(path, random):
    """For each proved line and each kind of slip: the kind, the line's number and the text with the slip in it."""
    lines = path.read_text(encoding="utf-8").split("\n")
    proved = {finding.line: finding.column for finding in check(path).findings if finding.status == "proved"}
    for number, column in proved.items():
        line = lines[number - 1]
        side = (
            re.compile(r"(?:_\{[^{}]*\}|[^=$])*").match(line, line.index("=", column - 1) + 1)
            if "=" in line[column - 1 :]
            else None
        )
        for kind, (pattern, new) in SLIPS.items() if side else ():
            if places := list(re.compile(pattern).finditer(line, side.start(), side.end())):
                found = random.choice(places)
                changed = line[: found.start()] + (new(found) if callable(new) else new) + line[found.end() :]
                yield kind, number, "\n".join([*lines[: number - 1], changed, *lines[number:]])


def outcome(path, number, text):
    """caught, missed, or misplaced: refuted on some other line than this one or the next."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_text(text, encoding="utf-8")
        refuted = {finding.line for finding in check(copy).refuted}
    return "misplaced" if refuted - {number, number + 1} else "caught" if refuted else "missed"


if __name__ == "__main__":
    tally = Counter()
    for file in map(Path, sys.argv[1:]):
        for slip, line_number, planted in slips(file, Random(0)):
            result = outcome(file, line_number, planted)
            tally[result] += 1
            if result != "caught":
                print(f"{file.name}:{line_number}: {slip} {result}: {planted.splitlines()[line_number - 1].strip()}")
    print(dict(tally))
