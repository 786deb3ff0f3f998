import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_the_ecosystems_page_is_what_the_code_says():
    done = subprocess.run([sys.executable, ROOT / "scripts/document-ecosystems"], capture_output=True, check=True)
    assert (ROOT / "docs/ecosystems.md").read_bytes() == done.stdout, "run `./justw docs`"


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_shows_a_flake_that_autodev_really_writes(autodev):
    flake = autodev("generate", ROOT / "projects/go_cgo", "--dry-run", "--verify", "none").out
    assert f"```nix\n{flake}```" in (ROOT / "README.md").read_text()
