"""The one way in which the product writes files: all of them or none, and never over somebody's work.

Each file carries a stamp with a checksum of the rest. A file with no stamp was written by someone else, and one whose
checksum fails has been edited since; neither is replaced unless `force` says so.
"""

import hashlib
import os
import re
import signal
import struct
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from derive.errors import InputError

_MARK = b"Written by derive, checksum "
_STAMP = re.compile(_MARK + rb"([0-9a-f]{16})")
_COMMENTS = {
    **dict.fromkeys((".tex", ".pdf"), b"%% %s\n"),
    **dict.fromkeys((".md", ".html", ".svg"), b"<!-- %s -->\n"),
}
_LAST_PART = {".pdf": b"startxref", ".png": b"\0\0\0\0IEND"}
"""What must stay at the end of a binary file, after the stamp."""


def write_files(contents: Mapping[Path, str | bytes], *, force: bool = False) -> None:
    """Writes every file, making folders as needed. After an error or Ctrl-C, all are as they were, or all are new."""
    stamped = {path: _stamped(path, content) for path, content in contents.items()}
    for path in stamped:
        _check_replaceable(path, force)
    made: list[Path] = []
    drafts: dict[Path, Path] = {}
    try:
        for path, content in stamped.items():
            target = path.resolve()
            for folder in reversed([folder for folder in target.parents if not folder.exists()]):
                made.append(folder)
                folder.mkdir()
            draft = target.with_name(f".{target.name}.{os.getpid()}.part")
            drafts[draft] = target
            _write(draft, content, path)
        with _uninterrupted():
            for draft, target in drafts.items():
                draft.replace(target)
    except BaseException:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()
        for folder in reversed(made):
            with suppress(OSError):
                folder.rmdir()
        raise


def _write(draft: Path, content: bytes, path: Path) -> None:
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            # Some file systems report a full disk only now.
            os.fsync(file.fileno())
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}; no file was changed") from error


def _check_replaceable(path: Path, force: bool) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is not a file, so it cannot be written")
    if force:
        return
    content = path.read_bytes()
    if path.suffix.lower() not in _LAST_PART:
        # Git on Windows changes line ends, which is no edit.
        content = content.replace(b"\r\n", b"\n")
    checksums = _STAMP.findall(content)
    if checksums and _checksum(content.replace(_stamp(path, checksums[-1]), b"")) == checksums[-1]:
        return
    why = "has been edited since derive wrote it" if checksums else "exists and derive did not write it"
    raise InputError(f"{path} {why}. Write somewhere else, or replace it with --force (in Python, force=True)")


def _stamped(path: Path, content: str | bytes) -> bytes:
    data = content.encode() if isinstance(content, str) else content
    suffix = path.suffix.lower()
    place = data.rindex(_LAST_PART[suffix]) if suffix in _LAST_PART else len(data)
    return data[:place] + _stamp(path, _checksum(data)) + data[place:]


def _stamp(path: Path, checksum: bytes) -> bytes:
    """Nothing for a format that has no comments: such a file is never known to be ours."""
    suffix = path.suffix.lower()
    if suffix == ".png":
        chunk = b"tEXtComment\0" + _MARK + checksum
        return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return _COMMENTS[suffix] % (_MARK + checksum) if suffix in _COMMENTS else b""


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest()[:16].encode()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds Ctrl-C back until the block has ended. Only the main thread ever receives it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    if held:
        signal.raise_signal(signal.SIGINT)
