"""An exact, sparse simplex that tells whether inequalities can all hold, and if not, why."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from heapq import heappop, heappush
from typing import Any

from flint import fmpq

from bnd.kernel.field import NOUGHT, UNIT
from bnd.search.budget import Budget


class Simplex:
    """Rows say `sum(coefficient * unknown) <= bound`, and can be switched on and off.

    Unknowns have negative numbers and rows have the others; a row's number also names its left side.
    """

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._unknowns: dict[Hashable, int] = {}
        self._rows = 0
        self._value: dict[int, fmpq] = {}
        self._bound: dict[int, fmpq] = {}
        self._basic: dict[int, dict[int, fmpq]] = {}
        self._column: dict[int, dict[int, None]] = {}
        self._suspects: list[int] = []

    def value(self, unknown: Hashable) -> fmpq:
        return self._value[self._unknowns[unknown]] if unknown in self._unknowns else NOUGHT

    def model(self) -> dict[Any, fmpq]:
        return {unknown: self._value[i] for unknown, i in self._unknowns.items()}

    def add(self, coefficients: Mapping[Any, fmpq]) -> int:
        row, self._rows = self._rows, self._rows + 1
        self._basic[row] = {}
        value = NOUGHT
        for unknown, amount in coefficients.items():
            if unknown not in self._unknowns:
                fresh = self._unknowns[unknown] = -1 - len(self._unknowns)
                self._value[fresh], self._column[fresh] = NOUGHT, {}
            i = self._unknowns[unknown]
            self._add_to(row, self._basic.get(i, {i: UNIT}), amount)
            value += amount * self._value[i]
        self._value[row] = value
        return row

    def _add_to(self, row: int, other: dict[int, fmpq], times: fmpq) -> None:
        entries = self._basic[row]
        for j, amount in other.items():
            if j not in entries:
                entries[j] = amount * times
                self._column[j][row] = None
            elif summed := entries[j] + amount * times:
                entries[j] = summed
            else:
                del entries[j], self._column[j][row]

    def switch_on(self, row: int, bound: fmpq) -> None:
        self._bound[row] = bound
        if self._value[row] > bound:
            if row in self._basic:
                heappush(self._suspects, row)
            else:
                self._move(row, bound - self._value[row])

    def switch_off(self, row: int) -> None:
        self._bound.pop(row, None)

    def forget(self, row: int) -> None:
        """For a row that is off for good: it need not be kept up to date."""
        for j in self._basic.pop(row, ()):
            del self._column[j][row]

    def _move(self, j: int, step: fmpq) -> None:
        value, bound = self._value, self._bound
        value[j] += step
        for row in self._column[j]:
            value[row] += self._basic[row][j] * step
            if row in bound and value[row] > bound[row]:
                heappush(self._suspects, row)

    def conflict(self) -> dict[int, fmpq] | None:
        """Positive weights of rows whose sum is false, or None if all the rows that are on hold."""
        value, bound = self._value, self._bound
        while self._suspects:
            row = heappop(self._suspects)
            if row not in bound or value[row] <= bound[row]:
                continue
            entries = self._basic[row]
            # An unknown never leaves the basis, so the sparsest may enter; among rows, Bland's rule ends the
            # loop.
            movable = [
                (False, len(self._column[j]), j) if j < 0 else (True, 0, j)
                for j, amount in entries.items()
                if j not in bound or amount > 0 or value[j] < bound[j]
            ]
            if not movable:
                heappush(self._suspects, row)
                return {row: UNIT} | {j: -amount for j, amount in entries.items()}
            entering = min(movable)[2]
            self._budget.spend(1 + len(entries) * len(self._column[entering]) // 400)
            self._pivot(row, entering)
        return None

    def _pivot(self, row: int, j: int) -> None:
        self._move(j, (self._bound[row] - self._value[row]) / self._basic[row][j])
        entries = self._basic.pop(row)
        for k in entries:
            del self._column[k][row]
        inverse = 1 / entries.pop(j)
        solved = {k: -amount * inverse for k, amount in entries.items()}
        solved[row] = inverse
        self._column[row] = {}
        for other in self._column.pop(j):
            self._add_to(other, solved, self._basic[other].pop(j))
        self._basic[j] = solved
        for k in solved:
            self._column[k][j] = None
        if j in self._bound and self._value[j] > self._bound[j]:
            heappush(self._suspects, j)
