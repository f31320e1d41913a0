#!/usr/bin/env python3
"""Holds the tree to docs/development.md: includes point one way, the kernels' tolerances are in one file, and shaders
have no ambiguous calls.

Usage: scripts/check-layout.py [ROOT]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. A file may include from its own folder and from any lower line.
LAYERS = [
    ["include/clatter"],
    ["kernels/core", "src/base"],
    ["kernels/data"],
    ["kernels/geometry"],
    ["kernels/broadphase"],
    ["kernels/narrowphase"],
    ["kernels/solver"],
    ["kernels/grains", "kernels/joints"],
    ["kernels/output"],
    ["kernels/stages"],
    ["kernels"],
    ["src/shapes", "src/backend"],
    ["src/model"],
    ["src/world"],
    ["src/scene", "src/checkpoint", "src/export", "src/render", "src/sound"],
    ["src/game", "src/dataset"],
    ["src/viewer"],
    ["src/cli", "python/src"],
]
HEIGHTS = {folder: height for height, folders in enumerate(LAYERS) for folder in folders}
TOLERANCES = "kernels/core/tolerances.hpp"
PLAIN_NUMBERS = {0, 0.5, 1, 2, 4}
OVERLOADED = {"clamp", "max", "min", "mix", "mod", "pow", "smoothstep", "step"}


def folder_of_include(name: str) -> str:
    folder = name.rpartition("/")[0]
    if folder.startswith(("kernels", "python")):
        return folder
    return f"include/{folder}" if folder == "clatter" else f"src/{folder}"


def fault_of_include(folder: str, line: str) -> str | None:
    if not (include := re.match(r'\s*#\s*include\s*"([^"]+)"', line)):
        return None
    target = folder_of_include(include[1])
    if target not in HEIGHTS:
        return f"name {include[1]} by its folder, as the other includes do"
    if folder.startswith("kernels") and target.startswith("src"):
        return f"kernels may not include {target}"
    if target != folder and HEIGHTS[target] >= HEIGHTS[folder]:
        return f"{folder} may not include {target}, which is not below it"
    return None


def fault_of_numbers(file: str, line: str) -> str | None:
    code, _, comment = line.partition("//")
    if file.endswith("/tolerances.hpp"):
        described = re.search(r"\S; (derived|trial)$", comment) or re.search(r"\bframe_(rate|time) =", code)
        return 'end it with "// UNIT; derived" or "// UNIT; trial"' if "constexpr" in code and not described else None
    for number in re.findall(r"(?<![\w.])(?:\d+\.\d*(?:e-?\d+)?|\d+e-?\d+)", code):
        if float(number) not in PLAIN_NUMBERS and not comment.startswith(" exact"):
            return f'move {number} to {TOLERANCES}; or, if it is no tolerance, end the line with "// exact: WHY"'
    return None


def integer_arguments(line: str) -> Iterator[re.Match[str]]:
    """Whole numbers that are given to an overloaded function of GLSL. Mesa takes them, and NVIDIA may not."""
    calls: list[str] = []
    for token in re.finditer(r"(\w*)\(|\)|(?<=[(,]) ?-?(\d+)(?=[,)])", line.partition("//")[0]):
        if token[1] is not None:
            calls.append(token[1])
        elif token[2] is None:
            calls = calls[:-1]
        elif calls and calls[-1] in OVERLOADED:
            yield token


def faults_in(root: Path) -> Iterator[str]:
    for path in sorted((root / "shaders").glob("*")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            for token in integer_arguments(line):
                yield f"shaders/{path.name}:{number}: write {token[2]}.0, or NVIDIA may find the call ambiguous"
    for top in ("include", "kernels", "src", "python/src"):
        for path in sorted((root / top).rglob("*")):
            if path.suffix not in (".hpp", ".cpp", ".cu", ".cuh"):
                continue
            file = path.relative_to(root).as_posix()
            folder = file.rpartition("/")[0]
            if folder not in HEIGHTS:
                yield f"{file}: add its folder to LAYERS in {Path(__file__).name}"
                continue
            counted = top == "kernels" or path.name == "tolerances.hpp"
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                if fault := fault_of_include(folder, line) or (counted and fault_of_numbers(file, line)):
                    yield f"{file}:{number}: {fault}"


if __name__ == "__main__":
    faults = list(faults_in(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1]))
    print("\n".join(faults) or "Includes point one way, and the tolerances are in one place.")
    sys.exit(bool(faults))
