import subprocess
import sys

from bnd.search import interface


def test_each_name_is_there():
    assert [name for name in interface.__all__ if not hasattr(interface, name)] == []


def test_what_only_some_runs_need_is_not_imported_at_the_start():
    program = "import sys, bnd.derivation.checking; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "bnd.search.interface" in loaded
    assert not any(f"bnd.search.{part}" in loaded for part in ("rates", "choices", "refutation", "vacuity"))
