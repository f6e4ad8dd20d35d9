import errno
import os
from pathlib import Path

import pytest

from bnd.output import write_file


def test_text_is_utf8_with_its_own_line_ends(tmp_path):
    write_file(tmp_path / "é.svg", "ε\n")
    assert (tmp_path / "é.svg").read_bytes() == b"\xce\xb5\n"


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    target = tmp_path / "graph.svg"
    target.write_text("old")

    def write_half(path, data):
        path.write_text("ne")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(OSError, match=r"No space left.*graph\.svg"):
        write_file(target, "new")
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        write_file(tmp_path / "missing" / "graph.svg", "new")
    assert caught.value.filename == str(tmp_path / "missing" / "graph.svg")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_links_and_permissions_survive(tmp_path):
    real, link = tmp_path / "real.svg", tmp_path / "link.svg"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_file(link, b"new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o640)
