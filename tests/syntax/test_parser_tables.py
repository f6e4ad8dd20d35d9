import pytest

from bnd.syntax.tables import load_parser

load_afresh = load_parser.__wrapped__


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "bnd"


def was_built(parser):
    return hasattr(parser, "grammar")


def test_tables_are_built_once_and_again_if_damaged(folder):
    assert was_built(load_afresh())
    assert not was_built(load_afresh())
    (copy,) = folder.iterdir()
    copy.write_bytes(copy.read_bytes()[:100])
    assert was_built(load_afresh())
    assert not was_built(load_afresh())


def test_no_place_to_keep_them(folder):
    folder.write_text("a file, not a folder")
    assert was_built(load_afresh())
