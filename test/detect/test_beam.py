from support.detecting import found

MIX = """
    defmodule App.MixProject do
      @elixir "~> 1.16"
      def project, do: [app: :app, elixir: @elixir, deps: deps()]
      # {:mogrify, "~> 0.9"}
      defp deps, do: [{:postgrex, ">= 0.0.0"}, {:enacl, "~> 1.2"}]
    end
"""


def test_mix_gives_elixir_and_native_libraries(project):
    assert found(project({"mix.exs": MIX})) == {"cmd:elixir": "~> 1.16", "cmd:erl": None, "lib:sodium": None}


def test_a_configured_repository_needs_its_server(project):
    config = 'config :app, App.Repo, hostname: "%s", database: "app_test"'
    assert "service:postgresql" in found(project({"mix.exs": MIX, "config/test.exs": config % "localhost"}))
    assert "service:postgresql" not in found(project({"mix.exs": MIX, "config/test.exs": config % "db"}))


def test_an_erlang_library_does_not_need_elixir_for_its_hex_manifest(project):
    files = {"rebar.config": '{minimum_otp_vsn, "26"}.\n{deps, [fast_xml]}.', "src/a.erl": "", "mix.exs": MIX}
    assert found(project(files)) == {"cmd:erl": ">=26", "cmd:rebar3": None, "pc:expat": None}


def test_gleam_needs_rebar3_for_a_nested_package(project):
    files = {
        "gleam.toml": 'name = "a"\ngleam = ">= 1.11.0"',
        "web/gleam.toml": 'name = "web"',
        "web/manifest.toml": 'packages = [{ name = "hpack_erl", build_tools = ["rebar3"] }]',
    }
    assert found(project(files)) == {"cmd:gleam": ">= 1.11.0", "cmd:erl": None, "cmd:rebar3": None}


def test_gleam_for_javascript_needs_no_erlang(project):
    files = {"gleam.toml": 'target = "javascript"\n[javascript]\nruntime = "deno"'}
    assert found(project(files)) == {"cmd:gleam": None, "cmd:deno": None}
