"""The variables and the hook of autodev.toml, in a shell that real Nix builds."""

import json
import shlex

import pytest

TEXTS = ["dev ${x} $HOME $(id) `id`", "a'${b} '' ''' \\ \" $", "two\n  lines\t", "é ''${ $${y} '"]


@pytest.fixture
def generate(twin, folder, autodev):
    twin.needs("jq")

    def run(settings, *flags):
        root = folder({"autodev.toml": f'packages = ["jq"]\n{settings}'.encode()})
        return root, autodev("generate", root, *flags)

    return run


def test_values_stay_text_and_the_hook_runs_as_written(generate):
    values = {f"{name}{n}": text for name in ("PLAIN", "exported") for n, text in enumerate(TEXTS)}
    hook = "\n".join(f"export HOOKED{n}={shlex.quote(text)}" for n, text in enumerate(TEXTS))
    lines = [f"hook = {json.dumps(hook)}", "[env]", *(f"{name} = {json.dumps(text)}" for name, text in values.items())]
    lines += ['PATH = { template = "{{root}}/$bin:{{env.PATH}}" }', 'JQ = { template = "\'${{pkgs.jq}}/bin" }']
    root, ran = generate("\n".join(lines), "--yes", "--run", "jq -n env > seen.json")
    assert ran.status == 0, ran.err
    seen = json.loads((root / "seen.json").read_text())
    assert {name: seen[name] for name in values} == values
    assert [seen[f"HOOKED{n}"] for n in range(len(TEXTS))] == TEXTS
    assert seen["PATH"].startswith(f"{root}/$bin:")
    assert seen["JQ"].startswith("'$/")


@pytest.mark.parametrize("settings", ["hook = 'touch ran'", "[env]\nBASH_ENV = '$(touch ran)'"])
def test_nothing_runs_without_consent(generate, settings):
    root, ran = generate(settings, "--verify", "enter")
    assert ran.status == 2
    assert "touch ran" in ran.err
    assert sorted(path.name for path in root.iterdir()) == ["autodev.toml"]


def test_a_harmless_variable_needs_no_consent(generate):
    assert generate("[env]\nAPP_MODE = 'dev'", "--run", 'test "$APP_MODE" = dev')[1].status == 0


def test_the_flake_on_disk_is_entered_but_a_changed_hook_needs_consent_again(generate, autodev):
    root, _ = generate("hook = 'touch first'\n[env]\nMODE = 'one'\nNODE_OPTIONS = '-r ./x'")
    assert autodev("check", root, "--verify", "enter").status == 0
    assert (root / "first").exists()
    settings = root / "autodev.toml"
    settings.write_text(settings.read_text().replace("first", "second").replace("one", "two"))
    refused = autodev("fix", root, "--verify", "enter")
    assert (refused.status, (root / "second").exists()) == (2, False)
    assert ("touch second" in refused.err, "NODE_OPTIONS" in refused.err) == (True, False)
    assert "touch second" in autodev("fix", root).out
    flake = (root / "flake.nix").read_text()
    assert ('MODE = "two"' in flake, "touch first" in flake) == (True, False)
