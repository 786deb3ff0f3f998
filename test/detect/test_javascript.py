import json

import pytest

from autodev.core.need import Supplied
from autodev.detect.ecosystems import javascript
from support.detecting import found


def package(**fields):
    return {"package.json": json.dumps(fields, indent=2), "index.js": ""}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"package-lock.json": "{}"}, {"cmd:node": None}),
        ({"pnpm-lock.yaml": "lockfileVersion: '6.0'"}, {"cmd:node": None, "cmd:pnpm": "8"}),
        ({"pnpm-lock.yaml": "lockfileVersion: '9.0'", "package-lock.json": ""}, {"cmd:node": None, "cmd:pnpm": ">=9"}),
        ({"yarn.lock": "# yarn lockfile v1"}, {"cmd:node": None, "cmd:yarn": "1"}),
        ({"yarn.lock": "__metadata:\n  version: 8"}, {"cmd:node": None, "cmd:yarn": ">=4 <4.14"}),
        ({".yarnrc.yml": "yarnPath: .yarn/releases/yarn-3.6.4.cjs"}, {"cmd:node": None, "cmd:yarn": "3.6.4"}),
        ({"bun.lock": ""}, {"cmd:bun": None}),
        ({"deno.json": "{}"}, {"cmd:deno": None}),
        ({"deno.json": "{}", "package-lock.json": "{}"}, {"cmd:node": None}),
        (package(packageManager="pnpm@10.1.0+sha512.ab") | {"yarn.lock": ""}, {"cmd:node": None, "cmd:pnpm": "10.1.0"}),
        (
            package(devEngines={"packageManager": {"name": "yarn", "version": "^4"}}),
            {"cmd:node": None, "cmd:yarn": "^4"},
        ),
        (package(engines={"node": ">=20", "yarn": "use-npm"}) | {"package-lock.json": ""}, {"cmd:node": ">=20"}),
        (package(volta={"node": "22.1.0"}, engines={"node": ">=18"}), {"cmd:node": "22.1.0"}),
        ({".nvmrc": "lts/jod"}, {"cmd:node": "22"}),
        ({".nvmrc": "lts/*"}, {"cmd:node": None}),
        ({".node-version": "v24.1.0\n"}, {"cmd:node": "24.1.0"}),
        (
            package(bin={"a": "a.js"}) | {"bun.lock": "", "a.js": "#!/usr/bin/env node"},
            {"cmd:bun": None, "cmd:node": None},
        ),
    ],
)
def test_toolchain(project, files, expected):
    view = project(package() | files)
    assert found(view) == expected
    assert not view.warnings


def test_an_unknown_pin_is_reported(project):
    view = project(package() | {".nvmrc": "lts/unobtainium"})
    assert found(view) == {"cmd:node": None}
    assert "unobtainium" in str(view.warnings[0])


def test_a_workspace_member_uses_the_top_manager_and_fixtures_do_not_count(project):
    files = package() | {
        "pnpm-lock.yaml": "",
        "packages/a/package.json": '{"dependencies": {"node-pty": "1"}}',
        "test/fixtures/b/package.json": '{"dependencies": {"canvas": "3"}}',
        "test/fixtures/b/yarn.lock": "",
    }
    assert found(project(files)).keys() == {"cmd:node", "cmd:pnpm", "cmd:python3", "cmd:cc"}


@pytest.mark.parametrize(("name", "required"), [("prettier", False), ("vitepress", False), ("esbuild", True)])
def test_beside_another_language_only_build_tools_count(project, name, required):
    files = {"package.json": json.dumps({"devDependencies": {name: "1"}}), "main.c": ""}
    assert "cmd:node" in found(project(files), required)


def test_addons(project):
    files = package(devDependencies={"@napi-rs/cli": "3"}) | {"binding.gyp": "'<!@(pkg-config --libs libpng)'"}
    assert found(project(files)).keys() == {"cmd:node", "cmd:cargo", "cmd:python3", "cmd:cc", "pc:libpng"}


@pytest.mark.parametrize(
    "lock",
    [
        {"package-lock.json": '{"packages": {"node_modules/prisma": {\n "version": "6.4.1"}}}'},
        {"pnpm-lock.yaml": "packages:\n  prisma@6.4.1:\n    x: y"},
        {"yarn.lock": '"prisma@npm:^6.0.0":\n  resolution: "prisma@npm:6.4.1"'},
    ],
)
def test_prisma_has_its_locked_version_and_its_server(project, lock):
    files = package(devDependencies={"prisma": "^6.0.0"}) | {"prisma/schema.prisma": 'provider = "postgresql"'}
    needs = found(project(files | lock))
    assert needs["feature:prisma"] == "6.4.1"
    assert "service:postgresql" in needs


@pytest.mark.parametrize(("test", "required"), [("playwright test", True), ("vitest", False)])
def test_browsers_are_required_when_the_test_script_uses_them(project, test, required):
    files = package(devDependencies={"@playwright/test": "1.50.0"}, scripts={"test": test})
    assert found(project(files), required)["feature:playwright"] == "1.50.0"


def test_supplied_commands(project):
    files = package(devDependencies={"typescript": "5", "@biomejs/biome": "2", "redis": "5"})
    files["package-lock.json"] = '{"packages": {"node_modules/x": {"bin": {"esbuild": "bin/esbuild"}}}}'
    names = {item.name for item in javascript.detect(project(files)) if isinstance(item, Supplied)}
    assert names == {"tsc", "tsserver", "biome", "esbuild"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Deno.serve(f)", {"cmd:deno"}), ("import fs from 'node:fs'", {"cmd:node"}), ("document.write(1)", set())],
)
def test_bare_scripts(project, text, expected):
    assert found(project({"main.js": text})).keys() == expected
