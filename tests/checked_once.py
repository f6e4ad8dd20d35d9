"""The case files and the shipped theorems, which many tests need checked, are checked once in a run."""

import os
import pickle
from functools import cache
from pathlib import Path

from bnd.derivation.checking import check
from bnd.resources import THEOREMS

FOLDER = Path(__file__).with_name("cases")
CASES, STEPS = sorted(FOLDER.glob("*.bnd")), FOLDER / "steps"
SHIPPED = sorted(path for path in THEOREMS.iterdir() if path.is_dir())
LIBRARY = THEOREMS / "generic_bounds"

shared_folder = None  # of this run's processes, if there are several


@cache
def report_of(path):
    if shared_folder is None:
        return check([str(path)])
    saved = shared_folder / f"{path.parent.name}.{path.name}.pickle"
    if saved.exists():
        return pickle.loads(saved.read_bytes())
    report, draft = check([str(path)]), shared_folder / f"{os.getpid()}.draft"
    draft.write_bytes(pickle.dumps(report))
    draft.replace(saved)
    return report
