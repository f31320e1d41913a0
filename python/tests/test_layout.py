"""scripts/check-layout.py passes the tree, and catches what it is there for."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def check(root):
    return subprocess.run([sys.executable, ROOT / "scripts/check-layout.py", root], capture_output=True, text=True)


def test_the_tree_passes():
    outcome = check(ROOT)
    assert outcome.returncode == 0, outcome.stdout


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [
        ("src/shapes/a.cpp", '#include "world/engine.hpp"', "src/shapes may not include src/world"),
        ("src/shapes/a.cpp", '#include "../world/engine.hpp"', "by its folder"),
        ("src/scene/a.cpp", '#include "export/chart.hpp"', "src/scene may not include src/export"),
        ("kernels/data/a.hpp", '#include "kernels/solver/verlet.hpp"', "may not include kernels/solver"),
        ("kernels/solver/a.hpp", '#include "base/text.hpp"', "kernels may not include src/base"),
        ("include/clatter/a.hpp", '#include "kernels/core/math.hpp"', "may not include kernels/core"),
        ("src/attic/a.cpp", "", "add its folder"),
        ("shaders/a.frag", "float t = smoothstep(0.5, 4, length(vec2(x, 1)));", "write 4.0"),
        ("kernels/solver/a.hpp", "return x * 0.37F;", "move 0.37"),
        ("kernels/solver/a.hpp", "return x < 1e-6F;", "move 1e-6"),
        ("kernels/core/tolerances.hpp", "inline constexpr float gap = 0.37F;", "UNIT; derived"),
    ],
)
def test_a_planted_fault_is_found(tmp_path, file, line, message):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(line + "\n")
    outcome = check(tmp_path)
    assert outcome.returncode == 1
    assert outcome.stdout.startswith(file)
    assert message in outcome.stdout
