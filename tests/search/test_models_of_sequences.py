"""Recursions and sums get a model, and those that no sequence meets get none."""

from dataclasses import replace

import pytest

from bnd.elaborate import blocks
from bnd.elaborate.project import load
from bnd.search.budget import Budget
from bnd.search.refutation.confirming import meets_givens
from bnd.search.refutation.sites import Site

POSSIBLE = [
    "quantity a[k]; given a[0] = 1; given a[1] = 1; given a[k+2] = a[k+1] + a[k] for k >= 0",
    "quantity a[k]; given a[0] = 1/2; given a[k+1] = a[k] - a[k]^2 for k >= 0",
    "param c; assume c > 0; quantity x[k]; given x[0] = c + 1; given x[k+1] = (x[k] + c/x[k])/2 for k >= 0",
    "quantity a[k], b[k]; given a[0] = 1; given b[0] = 2; given a[k+1] = a[k]/2 + b[k] for k >= 0;"
    " given b[k+1] = a[k+1]/8 + b[k]/4 for k >= 0",
    "quantity x[k]; given x[k] = 1 + 2*sum(j = 0..k-1, x[j]) for k >= 0",
    "quantity T(n); given T(1) = 1; given T(n) = T(floor(n/2)) + T(ceil(n/2)) + n for n >= 2",
    "quantity T(n); given T(1) ~ 1; given T(n) = 2*T(floor(n/2)) + Theta(n) for n >= 2",
    "quantity p[k]; given sum(k = 1..n, p[k]) = 1",
    "quantity w[k]; real x[k]; given sum(k = 1..n, w[k]) = 1; given sum(k = 1..n, w[k]*x[k]) = 1",
    "param b; assume b > 0; quantity x[k]; given x[1] <~ 1;"
    " given x[k+1] <= (1 - b/k)*x[k] + O(1/k^2) for k >= 1",
    "param L; assume L > 0; small h; quantity x[k]; given x[0] = 1;"
    " given x[k+1] = (1 - L*h)*x[k] + h for k = 0..n-1; assume L*h <= 1",
    "quantity a[k]; given a[0] = 1; given a[k+1] <= a[k] for k >= 0; given a[k+1] >= a[k]/2 for k >= 0",
    "quantity c[i, j]; given c[0, j] = 1 for j >= 0; given c[i, 0] = 1 for i >= 1;"
    " given c[i+1, j+1] = c[i, j+1] + c[i+1, j] for i >= 0, j >= 0",
    "small h; real u[k]; given u[0] = 1; given abs(u[k+1]) <= (1 + h)*abs(u[k]) for k >= 0",
    "quantity t[k]; given t[1] = 1; given t[k+1]^2 - t[k+1] = t[k]^2 for k >= 1",
    "quantity t[k]; given t[0] = 1; given t[k+1]^2 = (1 - t[k+1])*t[k]^2 for k >= 0",
]
IMPOSSIBLE = [
    "real t[k]; given t[0] = 1; given t[k+1]^2 + t[k+1] + 1 = t[k]/2 for k >= 0",
    "quantity t[k]; given t[0] = 1; given t[k+1]^2 + 4*t[k+1] + t[k] = 0 for k >= 0",
    "quantity a[k]; given a[k+1] <= a[k] - 1 for k >= 0",
    "quantity a[k]; given a[0] = 1; given a[k+1] = a[k] - 1/3 for k >= 0",
    "quantity a[k]; given a[0] = 1; given a[k] = a[k-1] + 1 for k >= 1; given a[3] = 1",
    "quantity a[k]; given a[k] <= 1/n for k = 1..n; given sum(k = 1..n, a[k]) >= 2",
    "param b; assume b > 0; quantity x[k]; given x[1] = 1; given x[k+1] <= (1 - b/k)*x[k] for k >= 1",
    "quantity T(n); given T(n) = 2*T(ceil(n/2)) + n for n >= 1",
    "quantity a[k]; given a[0] = 1; given a[k+1] >= 2*a[k] for k >= 0; given a[k] <= 100 for k >= 0",
    "real a[k]; given a[k + 1] < a[k] for k >= 0; given a[k + 1] >= a[k] for k >= 0",
    "real a[k], b[k]; given a[k] = b[k] + 1 for k >= 0; given b[k] = a[k] for k >= 0",
    "real a[k]; given a[k] = 1 + sum(j = 0..k, a[j]) for k >= 0",
    "real a[k]; given a[0] = 1; given a[k + 1] = a[k] + 1 for k = 0..n - 1; given a[n] = 1",
    "real a[k]; given a[0] = 1; given (k - 3)*a[k + 1] = a[k] for k >= 0",
    "real a[k]; given a[0] = 1; given abs(a[k + 1]) <= a[k] - 2 for k >= 0",
    "quantity a[k]; given a[0] = 2; given a[k + 1] = a[k] - a[k]^2 for k >= 0",
]


def loaded(givens):
    return load(["t.bnd"], {"t.bnd": f"theorem t {{ large n: int; {givens}; show 1 <~ n }}"})


@pytest.mark.parametrize("givens", POSSIBLE)
def test_a_model_is_found(givens):
    project = loaded(givens)
    assert not project.errors
    assert not project.blocks[0].doubt


@pytest.mark.parametrize("givens", IMPOSSIBLE)
@pytest.mark.thorough
def test_no_recursion_defines_what_cannot_be(givens, monkeypatch):
    monkeypatch.setattr(blocks, "check_consistency", lambda *_: None)
    statement = replace(loaded(givens).blocks[0].statement, goals=())
    assert not meets_givens(Site(statement, {}, Budget().capped(20), general=True), {})


def test_a_recursion_that_reads_its_own_member_is_an_error():
    [error] = loaded("quantity T(n); given T(n) = 2*T(ceil(n/2)) + n for n >= 1").errors
    assert "cannot hold" in error.message
