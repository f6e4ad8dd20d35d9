import json

import pytest

from bnd.cli import main


@pytest.fixture
def recheck(tmp_path, capsys):
    """Rechecks `content` as FILE, in a folder with the files `beside` it."""

    def run(content, beside=None):
        for name, own in {**(beside or {}), "c.json": content}.items():
            (tmp_path / name).write_bytes(own if isinstance(own, bytes) else json.dumps(own).encode())
        status = main(["recheck", str(tmp_path / "c.json")])
        return status, "".join(capsys.readouterr()).replace(str(tmp_path / "c.json"), "FILE")

    return run
