"""Real direnv loads what `generate --direnv` writes."""

import os
import shlex
import subprocess

from support.twin import layout

PARTS = {"old": "3.11", "new": "3.12"}
REPORT = 'echo "$(python -c "import sys; print(*sys.version_info[:2], sys.prefix)") $TOP $OWN $PYTHONPATH"'


def test_a_subfolder_of_a_part_gets_that_parts_python_and_both_env_files(twin, autodev, folder, tmp_path):
    twin.needs("direnv", "python311", "python312")
    files = {".env.example": "TOP=", ".env": "TOP=top", "apps/old/.env.example": "OWN=", "apps/old/.env": "OWN=own"}
    for part, version in PARTS.items():
        own = {".python-version": version, "requirements.txt": "six", "src/a.py": ""}
        files |= {f"apps/{part}/{name}": text for name, text in own.items()}
    root = folder(files)
    assert autodev("generate", root, "--direnv").status == 0

    # direnv calls plain `nix`, which must be given the twin for every input.
    (nix := tmp_path / "direnv-bin/nix").parent.mkdir()
    nix.write_text(f'#!/bin/sh\nexec {shlex.quote(str(twin.binary))} "$@" $TWIN_FLAGS --no-write-lock-file\n')
    nix.chmod(0o755)
    homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path / "direnv-home"))
    env = os.environ | homes | {"PATH": f"{nix.parent}:{os.defpath}", "PYTHONPATH": "/leaked"}
    program = layout.named("direnv").prefix / "bin/direnv"

    def direnv(*words):
        command = [program, *words]
        done = subprocess.run(command, cwd=root / "apps/old/src", env=env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    direnv("allow", "..")
    report, _, status = direnv("exec", ".", "bash", "-c", f'{REPORT}; "$0" status', program).partition("\n")
    assert report.split() == ["3", "11", str(root / "apps/old/.venv"), "top", "own"]
    assert 'Loaded watch: "../../flake.nix"' in status
