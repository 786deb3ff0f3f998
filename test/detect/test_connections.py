"""What settings, examples, containers and migrations say of a server."""

import pytest

from autodev.detect.run import detect
from support.detecting import found

RAILS = """
    default: &default
      adapter: postgresql
      pool: <%= ENV.fetch("RAILS_MAX_THREADS") { 5 } %>
      username: <%= ENV.fetch("DB_USER") { "me" } %>
      host: <%= ENV["DB_HOST"] %>
      port: 5440
    development:
      <<: *default
      database: app
    production:
      <<: *default
      database: app_production
      username: boss
"""
# Each defaults to the user `me` and the database `app` on port 5440.
FRAMEWORKS = {
    "rails": {"config/database.yml": RAILS},
    "django": {
        "shop/settings/base.py": """DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql",
            "NAME": env("DB", default="app"), "USER": os.getenv("U", "me"), "PORT": int(os.getenv("P", "5440"))}}
            AUTH_PASSWORD_VALIDATORS = [{"NAME": "other"}]"""
    },
    "laravel": {".env.example": "DB_CONNECTION=pgsql\nDB_PORT=5440\nDB_DATABASE=app\nDB_USERNAME=me"},
    "phoenix": {
        "config/test.exs": """config :app, App.Repo,\n  username: "me",\n  hostname: "localhost",\n  port: 5440,
  database: "app#{System.get_env("MIX_TEST_PARTITION")}"\n\nconfig :app, Web, port: 4002"""
    },
    "spring": {
        "src/main/resources/application.properties": "server.port=8080\n"
        "spring.datasource.url=${URL:jdbc:postgresql://localhost:5440/app}\nspring.datasource.username=me\n"
    },
    "jdbc": {
        "src/test/resources/store.properties": "store.url=jdbc:postgresql://localhost:5440/app?ssl=false\n"
        "store.username=me\nmail.user=other\n"
    },
    "spring in yaml": {
        "src/main/resources/application.yml": "spring:\n  datasource:\n    url: jdbc:postgresql://localhost:5440/app\n"
        "    username: me\n  application:\n    name: other\n"
    },
    "prisma": {
        ".env.example": 'DB_USER=me\nDATABASE_URL="postgresql://${DB_USER}:pw@localhost:5440/app?schema=public"'
    },
    "knex": {
        "knexfile.js": """module.exports = {\n  development: {\n    client: 'pg',\n    connection: {
      host: process.env.HOST || 'localhost', port: 5440, user: 'me', database: 'app' }\n  },
  production: {\n    client: 'pg', connection: { host: 'localhost', database: 'other' }\n  }\n}"""
    },
    "sequelize": {
        "config/config.json": '{"test": {"username": "me", "database": "app", "host": "127.0.0.1", "port": 5440, '
        '"dialect": "postgres"}}'
    },
    "typeorm": {
        "src/data-source.ts": 'new DataSource({ type: "postgres", host: "localhost", port: 5440, username: "me", '
        'database: "app" })'
    },
    "alembic": {
        "requirements.txt": "alembic\npsycopg2-binary",
        "alembic.ini": "sqlalchemy.url = postgresql+psycopg2://me@localhost:5440/app",
    },
    "go": {"db.go": 'sql.Open("postgres", "host=localhost port=5440 user=me dbname=app sslmode=disable")'},
    "dotnet": {"appsettings.json": '{"ConnectionStrings": {"A": "Host=localhost;Port=5440;Database=app;Username=me"}}'},
    "sqlx": {
        "configuration/base.yaml": "application:\n  port: 8000\ndatabase:\n  host: 127.0.0.1\n  port: 5440\n"
        '  username: "me"\n  database_name: "app"\n',
        "Cargo.toml": '[package]\nname = "a"\n[dependencies]\nsqlx = { version = "0.8", features = ["postgres"] }',
        "scripts/init_db.sh": 'PORT="${PORT:=5440}"\ndocker run -p "${PORT}":5432 -d --name postgres postgres:14 -N 9',
    },
}
CI = """
    on: push
    jobs:
      test:
        runs-on: ubuntu-latest
        %s
        steps:
          - run: sudo apt-get install libsqlite3-dev
          - run: %s
"""


def details(view, name="postgresql"):
    needs = (need for need in detect(view) if need.naming == "service" and need.name == name)
    result = {}
    for key, value in dict.fromkeys(option for need in needs for option in need.options):
        result.setdefault(key, []).append(value)
    return result


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_settings_that_default_to_a_local_database_count(project, name):
    view = project(FRAMEWORKS[name])
    said = details(view)
    assert "service:postgresql" in found(view)
    assert (said["user"], said["database"], said["port"]) == (["me"], ["app"], ["5440"])


@pytest.mark.parametrize(
    "files",
    [
        {"appsettings.json": '{"A": "Host=db.example.org;Database=app;Username=me"}'},
        {"appsettings.json": '{"A": "Server=localhost;Database=app;User Id=sa"}'},
        {"knexfile.js": "a = {client: 'sqlite3', connection: {host: ''}}\nb = {client: 'pg', c: {host: 'localhost'}}"},
        {"config/database.yml": "development:\n  adapter: sqlite3\nproduction:\n  adapter: postgresql\n"},
        {"scripts/try.sh": "docker run -p 5432:5432 postgres"},
    ],
)
def test_other_settings_do_not(project, files):
    assert not [name for name in found(project(files)) if name.startswith("service:")]


@pytest.mark.parametrize(
    ("block", "command"),
    [
        ("services: {db: {image: 'postgres:15', env: {POSTGRES_DB: app}, ports: ['5440:5432']}}", "make test"),
        ("", "docker run -d -p 5440:5432 -e POSTGRES_DB=app postgres:15-alpine"),
    ],
)
def test_a_server_that_the_test_job_starts_is_required_at_its_version(project, block, command):
    view = project({".github/workflows/ci.yml": CI % (block, command)})
    assert found(view)["service:postgresql"] == "15"
    assert (details(view)["database"], details(view)["port"]) == (["app"], ["5440"])


def test_the_jobs_variables_count_also_where_an_action_starts_the_server(project):
    job = CI % ("env: {STORE_URL: 'redis://localhost:6379/2'}", "make test\n          - uses: someone/setup-redis@v1")
    said = details(project({".github/workflows/ci.yml": job}), "redis")
    assert said["variable"] == ["STORE_URL=redis://localhost:6379/2"]


def test_a_containers_name_becomes_loopback(project):
    compose = "services:\n  db:\n    image: postgres\n    ports: ['5440:5432']\n"
    example = "DATABASE_URL=postgres://db:pw@db:5432/db\nPGHOST=db\nPGUSER=db\nREPORTS=postgres://a@far.example.org/b"
    assert details(project({"compose.yaml": compose, ".env.example": example}))["variable"] == [
        "DATABASE_URL=postgres://db:pw@127.0.0.1:5440/db",
        "PGHOST=127.0.0.1",
        "PGUSER=db",
    ]


@pytest.mark.parametrize("path", [".env", ".env.local", ".env.test", "local_settings.py", "config/secrets.yml"])
def test_nothing_comes_from_a_private_file(project, path):
    view = project({".env.example": "A=mysql://me@localhost/app", path: "B='mysql://boss:hush@localhost/own'"})
    assert details(view, "mysql") == {
        "user": ["me"],
        "database": ["app"],
        "variable": ["A=mysql://me@localhost:3306/app"],
    }


def test_a_variable_that_the_tests_set_themselves_is_left_to_them(project):
    files = {**FRAMEWORKS["laravel"], "phpunit.xml": '<php><env name="DB_DATABASE" value="testing"/></php>'}
    assert "variable" not in details(project(files))


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("migrations/1.sql", 'create extension if not exists "uuid-ossp";', {"extension": ["uuid-ossp"]}),
        ("migrations/1.sql", "-- CREATE EXTENSION hll;\nCREATE EXTENSION postgis;", {"available": ["postgis"]}),
        ("db/schema.rb", 'enable_extension "citext"', {"extension": ["citext"]}),
        ("app/migrations/0001.py", "operations = [VectorExtension()]", {"extension": ["vector"]}),
        ("docs/tips.sql", "CREATE EXTENSION postgis;", {}),
    ],
)
def test_migrations_name_extensions(project, path, text, expected):
    said = details(project({**FRAMEWORKS["rails"], path: text}))
    assert {key: said[key] for key in ("extension", "available") if key in said} == expected
