"""services.nix goes wherever the flake goes."""

import re
import subprocess

import pytest

from support.nix import flake

REDIS = {".env.example": "REDIS_URL=redis://localhost:6379\n", "package.json": "{}"}


def nix(root):
    return (root / "flake.nix").read_text()


def git(root, *words):
    return subprocess.run(["git", "-C", root, *words], check=True, capture_output=True, text=True).stdout


def test_generate_writes_it_and_keeps_an_edited_one_as_a_backup(standin, autodev, folder):
    root = folder(REDIS)
    git(root, "init")
    printed = autodev("generate", root, "--json").json
    assert "services.nix" in printed["written"]
    assert printed["files"] == {"services.nix": (root / "services.nix").read_text()}
    assert "services.nix" in git(root, "ls-files")
    edited = printed["files"]["services.nix"] + "# mine\n"
    (root / "services.nix").write_text(edited)
    assert autodev("generate", root, "--force").status == 0
    assert (root / "services.nix.bak").read_text() == edited


def test_a_dry_run_prints_a_flake_that_stands_alone(standin, autodev, folder):
    root = folder(REDIS)
    (root / "flake.nix").write_text(autodev("generate", root, "--dry-run").out)
    assert autodev("check", root).status == 0
    assert autodev("add", "postgresql", "-C", root).status == 0
    assert "servers.postgresql" in (root / "flake.nix").read_text()
    assert not (root / "services.nix").exists()


def test_a_file_of_that_name_that_is_the_users_stays(standin, autodev, folder):
    root = folder({**REDIS, "services.nix": "{ }\n"})
    assert autodev("generate", root, "--json").json["rung"] == "complete"
    assert autodev("add", "postgresql", "-C", root).status == 0
    assert (root / "services.nix").read_text() == "{ }\n"
    assert (root / "flake.nix").read_text().count("./services-2.nix") == 1


def test_add_brings_it_and_remove_takes_it_away(standin, autodev, folder):
    root = folder({"flake.nix": flake("pkgs.jq")})
    before = (root / "flake.nix").read_text()
    git(root, "init")
    git(root, "add", "flake.nix")
    assert "+++ b/services.nix" in autodev("add", "postgresql", "-C", root, "--dry-run").out
    assert "services.nix" in autodev("add", "postgresql", "-C", root, "--json").json["written"]
    assert autodev("check", root).status == 0
    assert autodev("remove", "postgresql", "-C", root).status == 0
    assert (root / "flake.nix").read_text().split() == before.split()
    assert not (root / "services.nix").exists()


def test_another_server_leaves_the_users_edits_alone(standin, autodev, folder):
    root = folder(REDIS)
    autodev("generate", root)
    (root / "flake.nix").write_text((root / "flake.nix").read_text().replace("port = 6379", "port = 7000"))
    assert autodev("add", "postgresql", "-C", root).status == 0
    assert all(text in (root / "flake.nix").read_text() for text in ("port = 7000", "REDIS_URL", "PGHOST"))
    assert autodev("remove", "postgresql", "-C", root).status == 0
    assert "postgresql" not in (root / "flake.nix").read_text()
    assert (root / "services.nix").exists()


def test_fix_brings_a_missing_server_with_its_command(standin, autodev, folder):
    root = folder({**REDIS, "flake.nix": flake("pkgs.nodejs")})
    assert autodev("fix", root, "--json").json["written"] == ["flake.nix", "services.nix"]
    assert autodev("check", root).status == 0


def test_a_flake_with_the_server_alone_is_complete(standin, autodev, folder):
    assert autodev("check", folder({**REDIS, "flake.nix": flake("pkgs.nodejs pkgs.redis")})).status == 0


def test_add_brings_the_command_to_a_server_that_the_flake_lists(standin, autodev, folder):
    example = {".env.example": "REDIS_URL=redis://localhost\nDATABASE_URL=postgres://shop@localhost/shop\n"}
    root = folder({**example, "flake.nix": flake("pkgs.postgresql_16 pkgs.redis")})
    assert "services.nix" in autodev("add", "postgresql", "-C", root, "--json").json["written"]
    assert all(text in nix(root) for text in ("servers.postgresql", '"shop"', "pkgs.postgresql_16", "services env"))
    assert "servers.redis" not in nix(root)
    assert autodev("add", "redis", "-C", root).status == 0
    assert [nix(root).count(text) for text in ("servers.postgresql", "servers.redis", "services env")] == [1, 1, 1]
    assert autodev("add", "redis", "-C", root, "--json").json["written"] == []


@pytest.mark.parametrize("word", ["pgvector", "postgresqlPackages.pgvector"])
def test_an_extension_is_added_to_the_server_and_removed_from_it(standin, autodev, folder, word):
    root = folder({".env.example": "DATABASE_URL=postgres://localhost/app"})
    autodev("generate", root)
    before = (root / "flake.nix").read_text()
    assert autodev("add", word, "-C", root).status == 0
    assert re.search(r"pkgs.postgresql.withPackages \(ps: \[\n +ps.pgvector # ", nix(root))
    assert autodev("check", root).status == 0
    assert autodev("remove", word, "-C", root).status == 0
    assert (root / "flake.nix").read_text() == before


@pytest.mark.parametrize(
    ("own", "after"),
    [("p: [ p.postgis ]", "[ p.postgis p.pgvector ]"), ("p: with p; [ postgis ]", "[ postgis pgvector ]")],
)
def test_an_extension_joins_the_users_own_list(standin, autodev, folder, own, after):
    root = folder({"flake.nix": flake(f"(pkgs.postgresql.withPackages ({own}))")})
    assert autodev("add", "pgvector", "-C", root).status == 0
    assert sorted(after.split()) == sorted(re.search(r"withPackages [^[]*(\[.*?\])", nix(root))[1].split())
    assert autodev("remove", "pgvector", "-C", root).status == 0
    assert f"pkgs.postgresql.withPackages ({own})" in nix(root)


def test_an_unknown_extension_is_named(autodev, folder):
    root = folder({".env.example": "A=postgres://localhost/app", "migrations/1.sql": "CREATE EXTENSION homemade;"})
    (warning,) = autodev("generate", root, "--verify", "none", "--json").json["warnings"]
    assert "extension homemade: migrations/1.sql:1" in warning
