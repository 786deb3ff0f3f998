"""The flake of every sample, from the bundled catalog. `./justw snapshots` writes them anew."""

import os
import shutil
from pathlib import Path

import pytest

from autodev.system.storage import bundled

SNAPSHOTS = Path(__file__).parents[1] / "data/snapshots"
SAMPLES = sorted(path.name for path in bundled("projects").iterdir() if path.is_dir())


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_gets_the_flake_that_it_got_before(name, autodev, tmp_path):
    root = shutil.copytree(bundled("projects") / name, tmp_path / name)
    ran = autodev("generate", root, "--verify", "none", "--allow-unfree", "--allow-insecure")
    assert ran.status == 0, ran.err
    written = (root / "flake.nix").read_text()
    if os.environ.get("AUTODEV_TEST_REWRITE"):
        (SNAPSHOTS / f"{name}.nix").write_text(written)
    assert written == (SNAPSHOTS / f"{name}.nix").read_text()


def test_no_snapshot_outlives_its_sample():
    assert sorted(path.stem for path in SNAPSHOTS.iterdir()) == SAMPLES
