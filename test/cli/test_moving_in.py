"""Taking over from other tools' files: what is carried, what is listed, and that the file can then be deleted."""

import re
import shutil

import pytest

from autodev.commands import config
from autodev.commands.request import Request, for_own_flake
from autodev.detect.moving.hooks import sifted
from autodev.detect.run import detect
from autodev.flake.source import Flake

SHELL_NIX = """
    { pkgs ? import <nixpkgs> { }, more ? [ pkgs.jq ] }:
    let port = 8000; in
    pkgs.mkShell {
      packages = with pkgs; [ shellcheck nodejs-22_x (python312.withPackages (ps: with ps; [ boto3 ])) ]
        ++ lib.optionals stdenv.isLinux [ strace ] ++ more ++ [ (writeShellScriptBin "go" "true") ];
      URL = "http://localhost:${toString port}/\\${x}";
      env.SSL = "${pkgs.openssl.dev}/include";
      LD_LIBRARY_PATH = pkgs.lib.makeLibraryPath [ pkgs.zlib ];
      READ = builtins.readFile ./x;
      shellHook = ''
        export DATA=${toString ./data} OTHER=''${HOME}
        npm install
        echo "$READ"
      '';
    }
"""
DEVENV = """
    { pkgs, config, ... }: {
      imports = [ ./more.nix ];
      languages = { javascript = { enable = true; pnpm.enable = true; pnpm.install.enable = true; }; };
      languages.go.enable = false;
      services.postgres.enable = true;
      services.postgres.package = pkgs.postgresql_15;
      services.minio.enable = true;
      env.DATA = "${config.devenv.root}/data";
      scripts.greet.exec = "echo hello";
      enterShell = "greet\\nalias ll='ls -l'";
    }
"""
DEVBOX = """{
    "packages": {"postgresql": "15", "kubectl": "latest",
                 "strace": {"platforms": ["x86_64-linux"]}, "github:a/b#c": ""},
    "env": {"PATH": "$PWD/bin:$PATH", "MODE": "dev", "KEY": "ghp_0123456789abcdefghijklmnop"},
    "shell": {"init_hook": [". $VENV_DIR/bin/activate", "mkdir -p $DEVBOX_PROJECT_ROOT/tmp"], "scripts": {"test": "x"}}}
"""
FLOX = """
    version = 1
    [install]
    node = { pkg-path = "nodejs", version = "^22" }
    redis.pkg-path = "redis"
    [vars]
    MODE = "$kept {{root}}"
    [hook]
    on-activate = '''
      export CACHE="$FLOX_ENV_CACHE/x"
      rm -rf "$CACHE/"
      export ANSWER=42
    '''
    [services]
    cache.command = "exec redis-server --port 1"
    web.command = "npm start"
"""
MISE = """
    [tools]
    node = ["22", "20"]
    awscli = "2"
    shellcheck = "0.4.0"
    [env]
    MODE = "dev"
    DATA = "{{ config_root }}/data"
    GONE = false
    NOW = "{{ exec(command='date') }}"
    _.path = ["bin"]
    _.file = ".env"
    [hooks]
    enter = "echo entered"
    leave = "echo left"
"""
DEVCONTAINER = """{
    "dockerComposeFile": "compose.yml", "service": "app",
    "features": {"example.org/features/node:1": {"version": "22"}, "example.org/features/shellcheck:1": {},
                 "example.org/features/docker-in-docker:2": {}, "example.org/features/made-up:1": {}},
    "containerEnv": {"DB_HOST": "db", "HERE": "${containerWorkspaceFolder}/x", "TOOLS": "/usr/local/tools"},
    "postCreateCommand": "npm install", "postStartCommand": "mkdir -p tmp", "postAttachCommand": "node server.js"}
"""
COMPOSE = (
    "services:\n  app: {image: a, environment: [MODE=dev]}\n  db: {image: 'postgres:15'}\n  mail: {image: mailhog}"
)
# The files, what the flake then has, and what is listed as not carried.
CASES = {
    "shell.nix": (
        {"shell.nix": SHELL_NIX},
        [
            *("pkgs.shellcheck", "pkgs.nodejs_22", "pkgs.python312", "pkgs.jq", "isLinux [ pkgs.strace"),
            *('URL = "http://localhost:8000/\\${x}";', '"${pkgs.openssl.dev}/include"', "LibraryPath [ pkgs.zlib ]"),
            "export DATA=''${PROJECT_ROOT}/data OTHER=''${HOME}",
        ],
        ["writeShellScriptBin", "the variable READ", "`npm install`", '`echo "$READ"`'],
    ),
    "devenv": (
        {"devenv.nix": DEVENV, "more.nix": "{ pkgs, ... }: { packages = [ pkgs.jq ]; }"},
        ["pkgs.nodejs", "pkgs.pnpm", "pkgs.postgresql_15", "pkgs.jq", "DATA=\"''${PROJECT_ROOT}/data", "alias ll="],
        ["pnpm.install.enable", "the service minio", "scripts greet", "`greet`"],
    ),
    "devbox": (
        {"devbox.json": DEVBOX},
        ["postgresql_15", "pkgs.kubectl", "isLinux [ pkgs.strace", "ROOT}/bin:''${PATH}", 'MODE = "dev"', "ROOT}/tmp"],
        ["github:a/b#c", "the variable KEY", "scripts test", "VENV_DIR"],
    ),
    "flox": (
        {".flox/env/manifest.toml": FLOX},
        ["pkgs.nodejs_22", "pkgs.redis", 'MODE = "$kept {{root}}"', "export ANSWER=42"],
        ["the command of the service cache", "the service web", "export CACHE", "rm -rf"],
    ),
    "mise": (
        {".config/mise/config.toml": MISE},
        ["nodejs_22", "awscli2", "pkgs.shellcheck", "ROOT}/data", "ROOT}/bin:", "unset GONE", "echo entered"],
        ["node 20", "the variable NOW", "the variables of .env", "hooks.leave", "shellcheck 0.4.0"],
    ),
    "computed parts of a shell.nix": (
        {
            "shell.nix": """{ pkgs }: pkgs.mkShell {
              packages = [ (pkgs.google-cloud-sdk.withExtraComponents [ ]) ];
              region = "eu";
              shellHook = "echo ${pkgs.jq.version}\\nalias k=kubectl"; }"""
        },
        ["pkgs.google-cloud-sdk", 'export region="eu"', "alias k=kubectl"],
        ["the changes to google-cloud-sdk", "`echo {{...}}`"],
    ),
    "devenv's own options": (
        {
            "devenv.nix": """{ pkgs, config, ... }: {
              languages.python = { enable = true; libraries = [ pkgs.libsodium ]; };
              services.redis = { enable = true; port = 6400; package = pkgs.valkey; };
              services.mysql = { enable = true; package = pkgs.mysql84; settings.mysqld.port = 3307; };
              env.CACHE = "localhost:${toString config.services.redis.port}";
              env.OTHER = config.services.redis.bind; }"""
        },
        ["pkgs.libsodium", "pkgs.valkey", "port = 6400", "port = 3307", 'CACHE = "localhost:6400"'],
        ["MySQL itself (mysql84)", "the variable OTHER", "served by valkey"],
    ),
    "a tool named by its repository": ({"mise.toml": '[tools]\n"aqua:cli/cli" = "latest"'}, ["pkgs.gh"], []),
    "one of several dev containers": (
        {
            ".devcontainer/a/devcontainer.json": '{"features": {"x/shellcheck:1": {}, "x/github-cli:1": {}},'
            '"remoteEnv": {"MODE": "dev"}}',
            ".devcontainer/a/Dockerfile": "FROM debian\nENV A=1 \\\n B='x y' LANG=C\nENV C two words\n"
            "ENV D=/opt/d\nRUN apt-get update && npm install -g vercel\n",
            ".devcontainer/b/devcontainer.json": '{"remoteEnv": {"MODE": "other"}}',
        },
        ["pkgs.shellcheck", 'MODE = "dev"', 'A = "1"; B = "x y"; C = "two words";'],
        ["gh. The", ".devcontainer/b/devcontainer.json", "the variable D", "`npm install -g vercel`"],
    ),
    "asdf": ({".tool-versions": "nodejs 22\nkubectl latest\ndirenv 2.32.1\n"}, ["nodejs_22", "kubectl"], ["direnv"]),
    "devcontainer": (
        {".devcontainer/devcontainer.json": DEVCONTAINER, ".devcontainer/compose.yml": COMPOSE},
        [
            "nodejs_22",
            "shellcheck",
            "postgresql_15",
            'DB_HOST = "127.0.0.1"',
            'MODE = "dev"',
            "ROOT}/x",
            "mkdir -p tmp",
        ],
        ["docker-in-docker", "the service mail", "the variable TOOLS", "`npm install`", "node server.js", "made-up"],
    ),
}


def without_reasons(root):
    return " ".join(re.sub(r"# .*", "", (root / "flake.nix").read_text()).split())


@pytest.mark.parametrize(("files", "held", "left"), CASES.values(), ids=CASES)
def test_the_file_can_be_deleted_and_nothing_vanishes(folder, autodev, files, held, left):
    root = folder(files)
    notes = autodev("generate", root, "--verify", "none", "--json").json["notes"]
    flake, listed = without_reasons(root), [note for note in notes if note.startswith("Not carried")]
    assert [each for each in held if each not in flake] == []
    assert len(listed) == len(left), listed
    assert all(each in note for each, note in zip(left, listed, strict=True)), listed
    assert "autodev.toml" not in autodev("generate", root, "--verify", "none", "--force", "--json").json["written"]
    for path in {root / name.partition("/")[0] for name in files}:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert autodev("generate", root, "--verify", "none", "--force").status == 0
    assert sorted(without_reasons(root).split()) == sorted(flake.split())


def test_modules_and_extensions_are_kept(folder, autodev):
    listed = '["python312Packages.boto3", "php83Extensions.redis", "postgresql15Packages.postgis"]'
    root = folder({"devbox.json": f'{{"packages": {listed}}}'})
    autodev("generate", root, "--verify", "none")
    (root / "devbox.json").unlink()
    assert [(need.name, need.version.text, *need.options) for need in config.load(root).needs] == [
        ("python3", "3.12", ("package", "boto3")),
        ("php", "8.3", ("extension", "redis")),
        ("postgresql", "15", ("available", "postgis")),
    ]


def test_the_old_file_decides_while_it_is_there_and_the_projects_own_value_wins(folder, autodev):
    root = folder(
        {"mise.toml": '[tools]\nnode = "22"\n[env]\nA = "1"\nB = "1"', "autodev.toml": '# Mine\n[env]\nB = "2"\n'}
    )
    autodev("generate", root, "--verify", "none")
    (root / "mise.toml").write_text('[tools]\nnode = "24"\n[env]\nB = "1"')
    autodev("generate", root, "--verify", "none", "--force")
    flake, kept = without_reasons(root), (root / "autodev.toml").read_text()
    assert ("nodejs_24" in flake, "A =" in flake, 'B = "2"' in flake) == (True, False, True)
    assert ("# Mine" in kept, '"22"' in kept) == (True, False)


def test_a_flake_that_lives_beside_the_file_is_held_only_to_what_builds_the_project(folder):
    root = folder({"mise.toml": '[tools]\nnode = "22"\nkubectl = "latest"\n[env]\nA = "1"'})
    shell = for_own_flake(Request(root, config.load(root, verify="none")), Flake("{ }"))[0].plan.shell
    assert ([each.attr for each in shell.packages], shell.env) == (["nodejs_22"], {})


@pytest.mark.parametrize(
    ("script", "kept", "reasons"),
    [
        ("a=1; npm ci; b=2 # why", "a=1; b=2 # why", ["downloads"]),
        ("up() { pg_ctl start; }\nup\necho done", "echo done", ["server", "depends"]),
        ("cd web && yarn\nrm -r cache", "", ["downloads", "depends"]),
        ("(cd web && yarn)\n./serve &\necho ok", "echo ok", ["downloads", "server"]),
        ("{{pkgs.jq}}/bin/jq . x\nexec zsh", "{{pkgs.jq}}/bin/jq . x", ["leaves"]),
        ("cat <<EOF\nnpm install\nEOF\ngo env GOPATH", "cat <<EOF\nnpm install\nEOF\ngo env GOPATH", []),
        ("V=$(curl x)\nexport A=$B/$V-x86_64/bin/", "", ["downloads", "depends"]),
        ("if true; then", "", ["not-bash"]),
    ],
)
def test_a_hook_keeps_what_is_instant_and_stands_alone(script, kept, reasons):
    text, left = sifted(script, set())
    assert (text, [why for _, why in left]) == (kept, reasons)


@pytest.mark.parametrize(
    "text",
    [
        'let a = "${a}${a}${a}${a}${a}${a}${a}${a}${a}"; l = l ++ l; in mkShell { A = a; packages = l; }',
        "{ pkgs }: pkgs.mkShell { packages = [ pkgs.jq",
        "1",
    ],
)
def test_nix_that_cannot_be_followed_is_listed(project, text):
    detect(view := project({"shell.nix": text, "devenv.nix": text}))
    assert all(view.left_behind.values())


def test_services_are_kept(folder):
    table = (
        '[services.postgres]\nversion = 15\nport = 5433\ndatabases = ["a"]\nextensions = ["postgis"]\n[services.redis]'
    )
    postgres, redis = config.load(folder({"autodev.toml": table})).needs
    assert (postgres.name, postgres.version.text, redis.name) == ("postgresql", "15", "redis")
    assert dict(postgres.options) == {"port": "5433", "database": "a", "extension": "postgis"}
    (listed,) = config.load(folder({"autodev.toml": 'services = ["postgresql@16"]'})).needs
    assert listed.version.text == "16"


@pytest.mark.parametrize(("example", "loaded"), [(".env.example", 1), ("README", 0)])
def test_direnv_loads_the_env_file_where_there_is_an_example(folder, autodev, example, loaded):
    root = folder({".tool-versions": "jq latest", example: "A=1", ".env": "A=private"})
    for _ in range(2):
        autodev("generate", root, "--verify", "none", "--force", "--direnv")
    assert (root / ".envrc").read_text() == "use flake\n" + "dotenv_if_exists\n" * loaded
    assert "private" not in (root / "flake.nix").read_text()


def test_what_is_not_carried_is_told_under_quiet_too(folder, autodev):
    root = folder({"devbox.json": DEVBOX})
    assert "github:a/b#c" in autodev("generate", root, "--verify", "none", "--quiet").err


def test_a_parts_own_variables_are_listed(folder, autodev):
    app = {"package.json": '{"scripts": {"test": "node a.js"}}', "a.js": "", "mise.toml": '[tools]\nnode = "22"\n'}
    files = {f"apps/{part}/{name}": text for part in "ab" for name, text in app.items()}
    files["apps/b/mise.toml"] += '[env]\nMODE = "dev"'
    (left,) = autodev("generate", folder(files), "--verify", "none", "--json").json["not_carried"]
    assert "apps/b/mise.toml" in left


def test_a_parts_envrc_loads_the_env_file_of_the_top_before_its_own(folder, autodev):
    files = {".env.example": "A=1", "apps/b/.env.example": "B=1"}
    for part, node in (("a", 22), ("b", 24)):
        files |= {f"apps/{part}/package.json": f'{{"engines": {{"node": "{node}"}}}}', f"apps/{part}/a.js": ""}
    root = folder(files)
    for _ in range(2):
        autodev("generate", root, "--verify", "none", "--force", "--direnv")
    assert (root / "apps/a/.envrc").read_text().endswith("use flake ../..#a\ndotenv_if_exists ../../.env\n")
    assert (root / "apps/b/.envrc").read_text().endswith("dotenv_if_exists ../../.env\ndotenv_if_exists\n")
