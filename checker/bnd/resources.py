"""The two data folders: inside the package in a wheel, at the top of the repository in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE if (_PACKAGE / "grammar").is_dir() else _PACKAGE.parents[1]

GRAMMAR = _ROOT / "grammar"
THEOREMS = _ROOT / "theorems"
