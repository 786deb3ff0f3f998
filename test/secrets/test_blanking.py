"""What blanking leaves, what it does to settings, and what it loads."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autodev.project.view import Project
from autodev.system.secrets import is_secret, redact

NEEDED = """\
"jsonwebtoken": "^9.0.0", "next-auth": "workspace:*", "js-tokens": "4.0.0-rc.1"
dependencies = ["keyring", "tiktoken", "requests"]
tiktoken>=0.5
secretstorage==3.3.3
apt-get install -y passwd libsecret-1-dev gnome-keyring libpwquality1
key: cargo-linux-v2
key: ${{ runner.os }}-pip
token: ${{ steps.app.outputs.token || github.token }}
POSTGRES_PASSWORD_FILE: /run/secrets/db
mkdir -p build && docker run -p 5432:5432 postgres:16
mysql -u root -p < schema.sql
pytest --dsn=postgresql://app@localhost:5433/app
PASS: test_parser
KeyError: 'SECRET_KEY'
./run.sh: line 3: API_TOKEN: unbound variable
SECRET_KEY: Field required
The SECRET_KEY setting must not be empty.
FATAL:  password authentication failed for user "app"
SyntaxError: Unexpected token: punc
undefined reference to `_ZN2QS9fromUtf8EPKcxN2Qt5V2AbE'
/nix/store/0c7hx2mqd5zk9w1r8fjl3vb6ypsa4gni-openssl-3.5.0/lib
hash = "sha256-aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1eF3hJ5kL7nP9r=";
rev = "0123456789abcdef0123456789abcdef01234567";
password = input("Password: ")
"""
RANDOM = "aB3dE5gH7jK9" * 2


@pytest.mark.parametrize("line", NEEDED.splitlines())
def test_what_a_model_needs_stays(line):
    assert redact(line) == line


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("PGPASSWORD=@ psql -c 'select 1'", "PGPASSWORD=@ psql -c 'select 1'"),
        ('"test": "API_TOKEN=@ jest --ci"', '"test": "API_TOKEN=@ jest --ci"'),
        ("script:\n  - DB_PASS=@ make check", "script:\n  - DB_PASS=@ make check"),
        ("environment:\n  - DB_PASS=@ two\n  - PORT=1", "environment:\n  - DB_PASS=@\n  - PORT=1"),
        ("password: @ two\nimage: redis:7", "password: @\nimage: redis:7"),
        ("secret: |\n  @\n  more\nimage: redis:7", "secret: |\n  @\n  @\nimage: redis:7"),
        ("db.password=@ two\njava=21", "db.password=@\njava=21"),
        ("Server=x;Pwd=@ two;Port=1", "Server=x;Pwd=@;Port=1"),
        ("user,password,role\na,@,b\nc,@ d,e", "user,password,role\na,@,b\nc,@,e"),
        ("| A | Token |\n|--|--|\n| a | @ |\n| b | @ |", "| A | Token |\n|--|--|\n| a | @ |\n| b | @ |"),
        ("echo ${TOKEN:-@} done", "echo ${TOKEN:-@} done"),
    ],
)
def test_the_whole_value_goes_and_nothing_after_it(text, left):
    assert redact(text.replace("@", "fake")) == left.replace("@", "<redacted>")


@pytest.mark.parametrize(
    ("path", "text", "left"),
    [
        (".env.example", 'A=b c\n# old\nB="x\ny=z"\nURL=redis://h', "A=@\n# @\nB=@\n@\nURL=redis://@"),
        (".envrc", 'use flake\nexport A="b c" D=e\nlayout python', "use flake\nexport A=@ D=@\nlayout python"),
        ("gradle.properties", "kotlinVersion=2.1.0\nfast=true\nx=y", "kotlinVersion=2.1.0\nfast=true\nx=@"),
        (
            "config/database.yml",
            "test:\n  adapter: mysql2\n  x: |\n    a: b",
            "test:\n  adapter: mysql2\n  x: @\n    @",
        ),
        ("appsettings.json", '{"a": {"b": "c", "d": [1, "e"], "f": "cut sh', '{"a": {"b": "@", "d": [@, "@"], "f": "@'),
        ("App.config", '<a><add key="b" value="c"/><d>e</d></a>', '<a><add key="b" value="@"/><d>@</d></a>'),
        ("tox.ini", "[tox]\nenvlist = py311", "[tox]\nenvlist = py311"),
    ],
)
def test_of_a_settings_file_the_keys_are_left(path, text, left):
    assert redact(text, path=path) == left.replace("@", "<redacted>")


def test_a_dotenv_file_with_a_dash_is_never_read():
    assert [is_secret(name) for name in (".env-prod", ".env_ci", ".env-example", ".envrc")] == [1, 1, 0, 0]


@pytest.mark.parametrize("parts", [("gl", "rt-", "0" * 20), ("0" * 32, "-us", "1"), ("S", "K", "0" * 32)])
def test_the_scanner_knows_tokens_that_no_other_rule_does(parts):
    text = f"got {''.join(parts)} back"
    assert (redact(text), redact(text, scanner=False)) == ("got <redacted> back", text)


def test_a_random_word_goes_whatever_its_name():
    assert redact(f"x = {RANDOM}") == "x = <redacted>"


def test_the_scanner_loads_only_when_it_could_match_and_leaves_warnings_alone():
    script = """if True:
        import sys, warnings
        from autodev.system.secrets import redact
        shown = warnings.showwarning
        redact("add node 22, password=x"), redact("a1" * 20, scanner=False)
        assert "detect_secrets" not in sys.modules
        redact("a1" * 20)
        assert "detect_secrets" in sys.modules and warnings.showwarning is shown
    """
    subprocess.run([sys.executable, "-c", script], check=True)


PIECES = 'password|key|TOKEN|--token|name|value|mysql -p|a1b2c3|=|: |:|"|\'|"""|\\|\n|\r\n|  |- |(|)|{|<|>|<<A|${|://|@'


@given(st.lists(st.sampled_from(PIECES.split("|"))).map("".join), st.sampled_from(["", ".envrc", ".env.dist"]))
def test_any_text_keeps_its_lines(text, path):
    assert redact(text, path=path).count("\n") == text.count("\n")


def test_the_samples_lose_only_passwords_and_settings():
    changed = set()
    for root in filter(Path.is_dir, (Path(__file__).parents[2] / "projects").iterdir()):
        for path in (project := Project(root)).paths:
            text = project.file(path).read(1 << 16) or ""
            pairs = zip(text.split("\n"), redact(text, path=path).split("\n"), strict=True)
            changed |= {(path, before) for before, after in pairs if before != after}
    assert changed
    assert not [line for path, line in changed if not ("PASSWORD" in line or "SECRET" in line or ".env" in path)]
