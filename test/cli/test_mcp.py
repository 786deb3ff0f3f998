"""`autodev mcp`, over stdio, with the SDK's own client."""

import json
import os
import sys

import anyio
import psutil
import pytest
from mcp import Client, StdioServerParameters

GO = {"go.mod": "module a\n\ngo 1.24\n"}
FAILING = {"package.json": '{"scripts": {"test": "node t.js"}}', "t.js": "process.exit(1)\n"}


def talk(root, script, *flags):
    """Runs `script(client)` against a server that is started in `root`."""

    async def main():
        arguments = ["-P", "-m", "autodev", "mcp", *flags]
        server = StdioServerParameters(command=sys.executable, args=arguments, cwd=root, env=dict(os.environ))
        async with Client(server) as client:
            return await script(client)

    return anyio.run(main)


def calls(root, *wanted, flags=()):
    async def script(client):
        return [await client.call_tool(name, arguments) for name, arguments in wanted]

    return talk(root, script, *flags)


def test_the_tools_are_the_commands_and_say_which_write(folder):
    tools = talk(folder(GO), lambda client: client.list_tools()).tools
    reading = {tool.name: tool.annotations.read_only_hint for tool in tools}
    writers = ("generate", "fix", "add", "remove", "update", "prove")
    assert reading == dict.fromkeys(("plan", "check", "search"), True) | dict.fromkeys(writers, False)
    assert all(tool.description and "ctx" not in tool.input_schema["properties"] for tool in tools)


@pytest.mark.nix
def test_a_result_is_the_commands_json_and_comes_with_progress(folder, standin, autodev):
    root, heard = folder(GO), []

    async def listen(progress, total, message):
        heard.append((progress, message))

    made = talk(root, lambda client: client.call_tool("generate", {"dry_run": True}, progress_callback=listen))
    assert made.structured_content == json.loads(made.content[0].text)
    assert made.structured_content == autodev("generate", root, "--dry-run", "--json").json
    assert made.structured_content["rung"] == "complete"
    assert heard[0] == (1, "Reading the project...")
    assert not (root / "flake.nix").exists()


@pytest.mark.nix
def test_an_agent_keeps_a_shell_from_start_to_end(folder, standin):
    root = folder({"api/go.mod": GO["go.mod"]})
    there = {"folder": "api"}
    planned, made, added, removed, checked, fixed, found, updated = results = calls(
        root,
        ("plan", there),
        ("generate", there),
        ("add", {**there, "packages": ["jq"]}),
        ("remove", {**there, "packages": ["jq"]}),
        ("check", there),
        ("fix", there),
        ("search", {"words": "json processor", "limit": 3}),
        ("update", {**there, "nixpkgs": "unstable", "dry_run": True}),
    )
    assert [(each.is_error, each.structured_content["ok"]) for each in results] == [(False, True)] * len(results)
    assert planned.structured_content["packages"] == made.structured_content["packages"] == ["go"]
    assert "+" in added.structured_content["diff"]
    assert added.structured_content["packages"] == ["go", "jq"]
    assert removed.structured_content["packages"] == checked.structured_content["packages"] == ["go"]
    assert fixed.structured_content["diff"] == ""
    assert '"jq"' in found.content[0].text
    assert "nixos-unstable" in updated.structured_content["diff"]
    assert (root / "api/flake.nix").read_text() == made.structured_content["flake"]


@pytest.mark.nix
def test_a_flake_that_falls_short_is_a_result_and_a_command_that_cannot_run_is_an_error(folder, standin, autodev):
    root = folder(GO)
    autodev("generate", root)
    (root / "package.json").write_text(FAILING["package.json"])
    drifted, again = calls(root, ("check", {}), ("generate", {}))
    assert (drifted.is_error, drifted.structured_content["ok"]) == (False, False)
    assert again.is_error
    assert "exists" in again.structured_content["error"]


@pytest.mark.nix
def test_check_tells_an_agent_what_is_stale(folder, standin, autodev):
    root = folder({**GO, **FAILING})
    autodev("generate", root)
    (root / "package.json").unlink()
    (root / "t.js").unlink()
    answer = calls(root, ("check", {}))[0].structured_content
    assert (answer["ok"], [each["name"] for each in answer["stale"]]) == (True, ["nodejs"])


def test_it_stays_inside_its_folder(folder, monkeypatch):
    monkeypatch.setenv("AUTODEV_VERIFY", "none")
    root, other = folder(GO), folder(GO, "other")
    (root / "link").symlink_to(other)
    outside = [("generate", {"folder": name}) for name in ("../other", str(other), "link")]
    *refused, address, flag = calls(
        root, *outside, ("generate", {"nixpkgs": f"path:{other}"}), ("plan", {"packages": [f"-C{other}"]})
    )
    assert all(each.is_error and "is outside" in each.structured_content["error"] for each in refused)
    assert address.is_error
    assert flag.is_error
    assert not (other / "flake.nix").exists()
    assert not (root / "flake.nix").exists()


@pytest.mark.nix
def test_without_leave_no_code_of_the_project_runs(folder, standin, autodev, monkeypatch):
    root = folder(GO)
    autodev("generate", root)
    monkeypatch.setenv("AUTODEV_VERIFY", "enter")
    proven, checked = calls(root, ("prove", {"run": ["true"]}), ("check", {}))
    assert proven.is_error
    assert "--allow-run" in proven.structured_content["error"]
    assert checked.structured_content["target"] == "complete"


@pytest.mark.nix
def test_with_leave_it_proves(folder, twin, autodev):
    root = folder({"Makefile": "test:\n\tjq -n 1\n"})
    autodev("generate", root)
    (proven,) = calls(root, ("prove", {}), flags=["--allow-run"])
    assert proven.structured_content["rung"] == "runs"


def test_a_cancelled_call_ends_its_programs_and_the_server_goes_on(folder, tmp_path, monkeypatch):
    root, nix, mark = folder(GO), tmp_path / "nix", tmp_path / "pid"
    nix.write_text(f"#!/bin/sh\necho $$ >{mark}.new && mv {mark}.new {mark}\nexec sleep 600\n")
    nix.chmod(0o755)
    monkeypatch.setenv("AUTODEV_NIX", str(nix))

    async def script(client):
        with anyio.fail_after(120):
            async with anyio.create_task_group() as group:
                group.start_soon(client.call_tool, "generate", {})
                while not mark.exists():
                    await anyio.sleep(0.05)
                group.cancel_scope.cancel()
            while psutil.pid_exists(int(mark.read_text())):
                await anyio.sleep(0.05)
        return await client.list_tools()

    assert talk(root, script).tools
    assert not (root / "flake.nix").exists()


def test_without_the_extra_it_says_how_to_get_it(autodev, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    ran = autodev("mcp")
    assert ran.status == 2
    assert "[mcp]" in ran.err
