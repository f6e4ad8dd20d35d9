"""Past a certain size, a run parses files twice instead of holding all their syntax trees."""

from pathlib import Path

from bnd.elaborate import sources
from bnd.elaborate.project import load
from bnd.resources import THEOREMS


def test_the_project_is_the_same(monkeypatch):
    def loaded():
        project = load([str(THEOREMS / "generic_bounds"), str(Path(__file__).parents[1] / "cases/errors")])
        return [(b.span, b.statement, b.goals) for b in project.blocks], project.errors, project.references

    held = loaded()
    monkeypatch.setattr(sources, "_CHARACTERS_HELD", 0)
    assert loaded() == held
