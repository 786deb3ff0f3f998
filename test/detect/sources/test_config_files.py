import pytest

from autodev.core.need import Need, Supplied
from autodev.detect.sources import generators, nix_files, services


def required(module, project):
    return {f"{each.naming}:{each.name}" for each in module.detect(project) if isinstance(each, Need) and each.required}


@pytest.mark.parametrize(
    ("files", "output", "expected"),
    [
        ({"buf.gen.yaml": "plugins: [{local: protoc-gen-go, out: gen}]"}, "gen/a.pb.go", {"buf", "protoc-gen-go"}),
        ({"sqlc.yaml": "sql: [{gen: {go: {out: db}}}]"}, "db/query.sql.go", {"sqlc"}),
        ({"go.mod": "module a", "ui/page.templ": ""}, "ui/page_templ.go", {"templ"}),
    ],
)
def test_a_generator_is_required_until_its_output_is_there(project, files, output, expected):
    assert required(generators, project(files)) == {f"cmd:{name}" for name in expected}
    assert required(generators, project({output: ""})) == set()


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "shell.nix",
            "{ pkgs ? import <nixpkgs> {} }: pkgs.mkShell { packages = with pkgs; [ jq gopls ]; }",
            {"nix:jq", "nix:gopls"},
        ),
        ("default.nix", "with import <nixpkgs> {}; stdenv.mkDerivation { buildInputs = [ zlib ]; }", {"nix:zlib"}),
        (
            "devenv.nix",
            "{ pkgs, ... }: { packages = [ pkgs.jq ]; languages.rust.enable = true;"
            " services.postgres = { enable = true; }; }",
            {"nix:jq", "cmd:cargo", "service:postgresql"},
        ),
        ("devbox.json", '{"packages": ["nodejs@22", "jq@latest", "github:a/b#c"]}', {"nix:nodejs", "nix:jq"}),
        ("flake.nix", "{ outputs = _: { devShell = mkShell { packages = [ pkgs.jq ]; }; }; }", set()),
    ],
)
def test_nix_files(project, path, text, expected):
    assert required(nix_files, project({path: text})) == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("Procfile.dev", "web: rails s\ncache: redis-server --port 1", "redis"),
        ("config/supervisord.conf", "[program:db]\nuser=postgres\ncommand=valkey-server a.conf", "valkey"),
        ("config/database.yml", "default:\n  adapter: mysql2\n  pool: <%= 5 %>", "mysql"),
        (
            ".env.example",
            "A=postgres://me@localhost/a\n# B=redis://localhost\nC=mysql://db.example.org/a",
            "postgresql",
        ),
        (".env.sample", "MODEL_HOST=http://127.0.0.1:11434", "ollama"),
        ("config/test.exs", 'config :a, A.Repo,\n  hostname: "localhost"', "postgresql"),
        ("app/settings.py", "ENGINE = 'django.db.backends.postgresql'", "postgresql"),
    ],
)
def test_services_in_configuration(project, path, text, expected):
    assert required(services, project({path: text})) == {f"service:{expected}"}


def test_a_compose_file_supplies_its_services(project):
    version, found = services.detect(
        project({"compose.yaml": "services: {db: {image: 'postgis/postgis:16', ports: [5432]}, web: {build: .}}"})
    )
    assert (type(found), found.name) == (Supplied, "postgresql")
    assert (version.version.text, version.required) == ("16", False)


def test_a_server_that_publishes_no_port_is_not_supplied(project):
    (need,) = services.detect(project({"compose.yaml": "services: {cache: {image: redis}}"}))
    assert not need.required
