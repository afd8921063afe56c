import errno
import os
import signal
from pathlib import Path

import pytest

from derive.errors import InputError
from derive.files import write_files


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", ["a.tex", "a.md", "a.html", "a.svg", "A.TEX"])
def test_its_own_files_are_replaced(tmp_path, name):
    write_files({tmp_path / name: "old\n"})
    write_files({tmp_path / name: "new\n"})
    assert (tmp_path / name).read_text().startswith("new\n")


def test_line_ends_changed_by_git_are_no_edit(tmp_path):
    path = tmp_path / "a.tex"
    write_files({path: "one\ntwo\n"})
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    write_files({path: "new\n"})
    assert path.read_text().startswith("new\n")


def test_one_foreign_file_stops_them_all_unless_forced(tmp_path):
    (tmp_path / "b.md").write_text("mine")
    before, files = snapshot(tmp_path), {tmp_path / "a.md": "a\n", tmp_path / "b.md": "b\n"}
    with pytest.raises(InputError, match=r"b\.md exists and derive did not write it.*--force"):
        write_files(files)
    assert snapshot(tmp_path) == before
    write_files(files, force=True)
    assert (tmp_path / "b.md").read_text().startswith("b\n")


@pytest.mark.parametrize("edit", [lambda text: "My remark.\n" + text, lambda text: text + "My remark.\n"])
def test_a_lecturers_edits_are_kept(tmp_path, edit):
    path = tmp_path / "a.tex"
    write_files({path: "ours\n"})
    path.write_text(edit(path.read_text()))
    with pytest.raises(InputError, match="has been edited"):
        write_files({path: "new\n"})
    assert "My remark." in path.read_text()


def test_a_folder_is_never_replaced(tmp_path):
    (tmp_path / "a.md").mkdir()
    with pytest.raises(InputError, match="is not a file"):
        write_files({tmp_path / "a.md": "a\n"}, force=True)


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_leaves_everything_as_it_was(tmp_path, monkeypatch, failure):
    write_files({tmp_path / "a.md": "old\n"})
    before, written = snapshot(tmp_path), []

    def fail_at_the_third(descriptor):
        written.append(descriptor)
        if len(written) == 3:
            raise failure

    monkeypatch.setattr(os, "fsync", fail_at_the_third)
    with pytest.raises(type(failure)):
        write_files({tmp_path / name: "new\n" for name in ("a.md", "figures/deep/b.svg", "c.md")})
    assert snapshot(tmp_path) == before


def test_ctrl_c_waits_while_the_files_take_their_places(tmp_path, monkeypatch):
    replace = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (replace(*paths), signal.raise_signal(signal.SIGINT)))
    with pytest.raises(KeyboardInterrupt):
        write_files({tmp_path / name: "new\n" for name in ("a.md", "b.md")})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.md", "b.md"]
