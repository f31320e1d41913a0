"""Runs the examples of the manual. Those of a page run in order, in one folder.

CMake builds the C++ ones, and scripts/check-packages the CMake ones. A file's block names it in its first line.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MESH = "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n"


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def run(command):
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    assert outcome.returncode == 0, f"{command}\n{outcome.stderr}"
    return outcome.stdout


def run_line(line):
    """Lines that build or install are what CI itself does, so here they need only name a script that is there."""
    words = line.partition("#")[0].split()
    if not words:
        return
    if words[0].startswith(("scripts/", "tests/")):
        assert os.access(ROOT / words[0], os.X_OK)
    elif words[0] not in ("cmake", "cpack", "pip", "sudo", "source") and "-m venv" not in line:
        run(["bash", "-c", line.removeprefix("build/")])


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bunny.obj").write_text(MESH)
    for language, text in blocks_of(page):
        if language == "python":
            printed = run([sys.executable, "-W", "error", "-c", text])
            for expected in re.findall(r"# prints: (.*)", text):
                assert expected in printed
        elif language == "sh":
            for line in text.splitlines():
                run_line(line)
        elif language in ("toml", "shot"):
            named = re.match(r"# (\S+\.\w+)\n", text)
            name = named[1] if named else f"example.{language}"
            Path(name).write_text(text)
            if "[[keyframe]]" not in text and f"dataset {name}" not in page.read_text():  # a later command reads those
                run(["clatter", "run", name, "--seconds", "0.2"])
        elif language == "cpp":
            assert page.name == "api.md"
            assert "// prints: " in text
        else:
            assert language in ("csv", "text") or (language, page.name) == ("cmake", "install.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
