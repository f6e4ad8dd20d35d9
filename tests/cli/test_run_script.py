"""When run.py installs. That the install works is shown by .ci/run, which starts with it."""

import importlib.util
from pathlib import Path


def test_set_up_is_repeated_only_after_a_change(tmp_path):
    script, project = tmp_path / "run.py", tmp_path / "pyproject.toml"
    script.write_bytes((Path(__file__).parents[2] / "run.py").read_bytes())
    project.write_text("one")
    specification = importlib.util.spec_from_file_location("run", script)
    run = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(run)
    steps = []

    def step(_python, _flag, module, *arguments):
        steps.append(arguments[-1] if module == "pip" else module)
        run.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        run.PYTHON.touch()
        run.PYTHON.with_name("pip").touch()

    run.step = step
    for extra in ("", "", "dev", "dev", ""):
        run.set_up(extra)
    assert steps == ["venv", ".", ".[dev]"]
    project.write_text("two")
    run.set_up()
    assert steps == ["venv", ".", ".[dev]", "."]
