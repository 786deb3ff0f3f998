"""The files that are listed are those that git tracks or would track."""

import random

import pytest

from autodev.project.view import Project
from autodev.project.walk import walk
from support.git import git, repository

NAMES = ["a", "b", "ab", "a.c", "B.c", "x y", "x ", "#n", "!n", "1", "[a]", "é", "*"]
PIECES = [
    *NAMES[:6],
    "*",
    "**",
    "?",
    "*.c",
    "a*",
    "[ab]",
    "[!a]",
    "[^a]*",
    "[[:digit:]]",
    r"\#n",
    r"\!n",
    r"x\ ",
    r"\*",
]


def listed(root, **options):
    return sorted(path for path in walk(root.resolve(), **options) if not path.endswith(".gitignore"))


def pattern(chance):
    body = "/".join(chance.choices(PIECES, k=chance.choice([1, 1, 2, 3])))
    return chance.choice(["", "", "!", "/", "!/", "#"]) + body + chance.choice(["", "", "/", " "])


def test_random_patterns_mean_what_they_mean_to_git(folder):
    chance = random.Random(7)
    folders = ["", "a/", "a/a/", "a/b/", "a/b/a/", "b/", "b/x y/"]
    files = {base + name: "" for base in folders for name in NAMES if f"{base}{name}/" not in folders}
    root = repository(folder({path: "" for path in files if "é" not in path}))
    for _ in range(150):
        rules = {base: "\n".join(pattern(chance) for _ in range(4)) for base in ("", "a/")}
        for base, text in rules.items():
            (root / base / ".gitignore").write_text(text)
        expected = git(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
        assert listed(root) == sorted(path for path in expected if not path.endswith(".gitignore")), rules


def test_ignore_files_count_without_git_and_as_windows_saves_them(folder):
    rules = "*.log\r\n!keep.log\r\ncafé/\r\n".encode("utf-16")
    assert listed(folder({".gitignore": rules, "a.log": "", "keep.log": "", "café/x": ""})) == ["keep.log"]


def test_a_tracked_file_is_listed_although_a_pattern_names_it(folder):
    root = repository(
        folder({".gitignore": "gen/\n", "gen/kept": "", "gen/new": "", "build/run.sh": "", "build/x": ""})
    )
    git(root, "add", "--force", "gen/kept", "build/run.sh")
    assert listed(root) == ["build/run.sh", "gen/kept"]


def test_a_subfolder_inherits_the_repositorys_patterns(folder):
    root = repository(folder({".gitignore": "/app/a\n*.tmp\n/b\n", "app/a": "", "app/b": "", "app/c.tmp": ""}))
    assert listed(root / "app") == ["b"]


@pytest.mark.parametrize("rule", ["*", "/code/", "app"])
def test_a_folder_that_its_repository_ignores_is_a_project_of_its_own(folder, rule):
    root = repository(folder({".gitignore": rule, "code/app/go.mod": ""}))
    assert listed(root / "code/app") == ["go.mod"]


def test_the_users_own_patterns_apply_in_a_worktree_too(folder, tmp_path):
    root = repository(folder({"a": ""}), commit=True)
    (tmp_path / "mine").write_text("personal\n")
    git(root, "config", "core.excludesFile", str(tmp_path / "mine"))
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_text("local\n")
    git(root, "worktree", "add", str(tmp_path / "tree"))
    for name in ("project", "tree"):
        assert listed(folder({"personal": "", "local": "", "new": ""}, name)) == ["a", "new"]


def test_other_peoples_code_is_left_out_unless_a_flake_may_import_it(folder):
    others = ["env/pyvenv.cfg", "node_modules/a/package.json", "sub/go.mod", "target/x"]
    root = folder(dict.fromkeys([*others, "src/build/mod.rs", "sub/.git"], ""))
    assert listed(root) == ["src/build/mod.rs"]
    assert listed(root, own_only=False) == sorted([*others, "src/build/mod.rs"])


def test_an_exclusion_beats_git(folder):
    root = repository(folder({"old/go.mod": "", "a.py": "", "b.py": ""}), commit=True)
    assert Project(root, ["old/", "*.py", "!b.py"]).paths == ["b.py"]


def test_patterns_that_make_a_backtracking_matcher_hang_are_answered(folder):
    rules = "*a" * 40 + "*b\n" + "**/" * 40 + "b\n[\n\\\n[z-a]\n"
    path = "a/" * 40 + "b" + "a" * 200
    assert listed(folder({".gitignore": rules, path: ""})) == [path]
