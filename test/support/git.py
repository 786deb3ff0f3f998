"""Repositories for tests, made without the user's own git configuration."""

import os
import subprocess


def git(root, *arguments):
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always"]
    done = subprocess.run(["git", *identity, *map(str, arguments)], cwd=root, env=env, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    return os.fsdecode(done.stdout)


def repository(root, commit=False):
    git(root, "init", "--quiet")
    if commit:
        git(root, "add", "--all")
        git(root, "commit", "--quiet", "--message", "Begin")
    return root
