"""The field keeps 1 - g as -(g - 1), and no reader should meet the logarithm of the latter."""

import pytest

from bnd.cli import main

SOURCE = """\
theorem contraction {
  param g; assume 0 < g < 1
  small eps; large L: int
  given error <~ (1 - g)^L; given cost <~ 2^L
  choose L
  show error <~ eps
  minimize cost
}
"""


@pytest.mark.parametrize("command", ["check", "explain"])
def test_the_argument_is_printed_positive(command, tmp_path, capsys):
    file = tmp_path / "contraction.bnd"
    file.write_text(SOURCE, encoding="utf-8")
    assert main([command, str(file)]) == 0
    printed = capsys.readouterr().out
    assert "ln(1 - g)" in printed
    assert "g - 1" not in printed
