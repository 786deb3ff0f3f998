from autodev.detect.sources.version_managers import detect


def pins(project):
    return {need.name: (need.version and need.version.text, need.required) for need in detect(project)}


def test_tool_versions(project):
    text = "nodejs 22.1.0 20.0.0 # two\njava temurin-21.0.2+13\ngolang 1.25\nshellcheck 0.10.0\npostgres 16.2\n"
    assert pins(project({".tool-versions": text, "docs/.tool-versions": "ruby 3.3"})) == {
        "node": ("22.1.0", True),
        "java": ("21.0.2", True),
        "go": ("1.25", True),
        "shellcheck": (None, True),
        "postgresql": ("16.2", True),
    }


def test_mise_forms_and_backends(project):
    text = """
        [tools]
        python = ["3.13", "3.12"]
        rust = { version = "1.90" }
        "aqua:casey/just" = "latest"
        "cargo:cargo-nextest" = "0.9"
        npm = "11"
    """
    assert pins(project({".config/mise.toml": text})) == {
        "python3": ("3.13", True),
        "cargo": ("1.90", True),
        "just": (None, True),
        "cargo-nextest": ("0.9", True),
        "node": (None, True),
    }


def test_sdkman(project):
    java, maven = detect(project({".sdkmanrc": "# auto\njava=21.0.2-graalce\nmaven=3.9.6\n"}))
    assert (java.version.text, java.values("distribution"), java.evidence.line) == ("21.0.2", ["graalvm"], 2)
    assert maven.name == "mvn"


def test_a_pin_that_cannot_be_met_is_reported(project):
    view = project({".tool-versions": "ruby jruby-9.4.5.0\n"})
    assert pins(view) == {"ruby": (None, True)}
    assert "jruby-9.4.5.0" in str(view.warnings[0])


def test_the_top_file_wins_over_a_nested_one(project):
    assert pins(project({".tool-versions": "nodejs 22", "web/.tool-versions": "nodejs 18"})) == {"node": ("22", True)}
