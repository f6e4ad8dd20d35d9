"""Goals that follow by putting bounds in need no simplex, and the others still get it."""

import pytest

from bnd.elaborate.project import load
from bnd.search.decide import decide
from bnd.search.simplex import Simplex

START = "param a, b; assume a > 0, b > a; small eps, h; large N: int"
BY_SUBSTITUTION = [
    "given e <~ h^a + N^-b; choose h = eps^(1/a), N = eps^(-1/b); show e <~ eps",
    "given e <~ h^a; given cost <~ N^b/h; choose h = eps^(1/a), N = 1/h; show cost <~ eps^(-(b + 1)/a)",
    "given e <~ log(N)*N^-b; show e <~ N^-a",
    "quantity w; given e <= u + v; given u <~ h^b; given v <~ w*N^-b; show e <~ h^a + w*N^-a",
    "given e <~ min(h^a, N^b); given e <~ N; show e <~ h^(a/2)",
    "given e <~[] h^b; show e <~[] h^a",
]
BY_THE_SIMPLEX = [
    ("given e <~ h^a*N; given e <~ h^b/N; show e <~ h^((a + b)/2)", "proved"),
    ("given e <~ u^(1/2)*h; given u <~ e; show e <~ h^2", "proved"),
    ("given e <~ h^a + h^2; show e <~ h^min(a, 2)", "proved"),
    ("given e <~ h^a + N^-b; choose h = eps^(1/b), N = eps^(-1/b); show e <~ eps", "refuted"),
    ("given e <~ log(N)*N^-a; show e <~ N^-a", "refuted"),
    ("given e <~ h^a; given u <~ e; show e <~ u + h^b", "refuted"),
]


def verdict(lines):
    [block] = load(["t.bnd"], {"t.bnd": f"theorem t {{ {START}; {lines} }}"}).blocks
    return lambda: decide(block.statement).verdict


@pytest.mark.parametrize("lines", BY_SUBSTITUTION)
def test_no_simplex_is_needed(lines, monkeypatch):
    decided = verdict(lines)
    monkeypatch.delattr(Simplex, "conflict")
    assert decided() == "proved"


@pytest.mark.parametrize(("lines", "expected"), BY_THE_SIMPLEX)
def test_what_substitution_gives_up_on_is_still_decided(lines, expected):
    assert verdict(lines)() == expected
