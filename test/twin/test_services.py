"""The `services` command really starts each server, as an ordinary user, in a network of its own."""

import shutil
import socket

import pytest

from support import keys

# For each server: its attribute, an example of a dotenv file, and a client's question with the answer to it.
SERVERS = {
    "postgresql": (
        "postgresql",
        "DATABASE_URL=postgres://shop:it%27s@localhost:5433/shop-test",
        """psql "$DATABASE_URL" -Atc 'select current_user, current_database()' && psql -Atc 'select 1'""",
        "shop|shop-test\n1",
    ),
    "mysql": (
        "mariadb",
        "DB_CONNECTION=mysql\nDB_HOST=127.0.0.1\nDB_DATABASE=shop\nDB_USERNAME=root\nDB_PASSWORD=it's\\x",
        """for host in localhost $DB_HOST; do
             mariadb -N -h $host -u root -p"$DB_PASSWORD" "$DB_DATABASE" -e 'select database()' 2>/dev/null; done""",
        "shop\nshop",
    ),
    "redis": ("redis", "REDIS_URL=redis://:sesame@localhost:6380/1", "redis-cli -p 6380 -a sesame ping", "PONG"),
    "valkey": ("valkey", "CACHE_URL=valkey://localhost", "valkey-cli ping", "PONG"),
    "mongodb": (
        "mongodb-ce",
        "MONGO_URL=mongodb://localhost/shop",
        """echo "$MONGO_URL"; exec 5<>/dev/tcp/127.0.0.1/27017; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&5
           grep -ao 'access MongoDB' <&5""",
        "mongodb://localhost:27017/shop\naccess MongoDB",
    ),
    "memcached": (
        "memcached",
        "CACHE_URL=memcached://127.0.0.1:11211",
        "exec 5<>/dev/tcp/127.0.0.1/11211; printf 'set a 0 0 1\\r\\nb\\r\\n' >&5; head -n 1 <&5",
        "STORED",
    ),
    "rabbitmq": (
        "rabbitmq-server",
        "BROKER_URL=amqp://shop:sesame@localhost:5672/jobs",
        """export HOME=$PWD/.services/rabbitmq ERL_EPMD_PORT=25673; ask() { rabbitmqctl -n rabbit@localhost -s "$@"; }
           ask authenticate_user shop sesame >/dev/null && ask list_permissions -p jobs""",
        "shop\t.*\t.*\t.*",
    ),
    "ollama": ("ollama", "OLLAMA_URL=http://localhost:11434", "ollama list", "NAME"),
}
# Every listening socket's address, as the kernel writes it.
LISTENERS = """awk '$4 == "0A" { sub(/:.*/, "", $2); print "listens", $2 }' /proc/net/tcp*"""
LOOPBACK = {"0100007F", "00000000000000000000000001000000"}
POSTGRESQL = {".env.example": "DATABASE_URL=postgres://shop@localhost/shop\n"}


@pytest.fixture
def generated(twin, autodev, enter, folder):
    """`generated(files, *attrs)` gives the Shell that the rules write for a project, with no way out of its network."""

    def make(files, *attrs):
        twin.needs("bubblewrap", *attrs)
        root = folder(files)
        result = autodev("generate", root, "--allow-unfree", "--json").json
        shell = enter(result["flake"], beside=result["files"])
        shutil.copytree(root, shell.work / "project", dirs_exist_ok=True)
        shell.offline = True
        return shell

    return make


@pytest.mark.parametrize("name", SERVERS)
def test_up_starts_the_server_and_down_ends_it(generated, name):
    attr, example, question, answer = SERVERS[name]
    output = generated({".env.example": example}, attr).passes(
        f"""if services status; then exit 1; fi
            mkdir below; (cd below; services up; services up); services status
            ({question})
            {LISTENERS}
            services down; services down; test -z "$({LISTENERS})"
            services up; ({question}); services down; cat .services/.gitignore"""
    )
    assert output.count(answer) == 2
    assert set() < {line.split()[1] for line in output.splitlines() if line.startswith("listens")} <= LOOPBACK
    assert output.endswith(f"{name} is stopped\n*\n")


def test_mongodb_gets_the_user_that_the_project_names(generated):
    files = {
        ".env.example": "MONGO_URL=mongodb://me:it%27s@localhost/shop",
        "autodev.toml": 'packages = ["mongosh"]',
    }
    output = generated(files, "mongodb-ce", "mongosh").passes(
        """services up && services up
           where='db.runCommand({connectionStatus: 1}).authInfo.authenticatedUsers[0].db'
           ask() { mongosh --quiet "$1" --eval "$where"; }
           echo "$(ask "$MONGO_URL")/$(ask "$MONGO_URL?authSource=admin")"; services down"""
    )
    assert "shop/admin" in output


def test_postgresql_gets_the_extensions_that_migrations_name(generated):
    migration = "CREATE EXTENSION IF NOT EXISTS vector;\nCREATE EXTENSION citext;\n"
    shell = generated({**POSTGRESQL, "migrations/1.sql": migration}, "postgresql", "withPgvector.postgresql_17")
    script = """services up; psql "$DATABASE_URL" -Atc "select '[1,2]'::vector"
                psql "$DATABASE_URL" -v ON_ERROR_STOP=1 -f migrations/1.sql"""
    assert "[1,2]" in shell.passes(script)


def test_postgresql_says_what_is_in_its_way_and_keeps_its_data(generated):
    shell = generated(POSTGRESQL, "postgresql")
    shell.passes("services up; psql -c 'create table kept ()'; services down")
    assert "another program has port 5432" in shell.fails("services up; SERVICES_DATA=other services up")
    version = shell.work / "project/.services/postgresql/PG_VERSION"
    own = version.read_text()
    version.write_text("12\n")
    assert "holds data of postgresql 12" in shell.fails("services up")
    version.write_text(own)
    shell.passes("services up; psql -c 'table kept'")
    assert "has no server redis" in shell.fails("services up redis")
    assert "usage: services up|down|status" in shell.fails("services")


def test_postgresql_gives_way_to_the_users_own_values(generated):
    shell = generated(POSTGRESQL, "postgresql")
    again = 'eval "$(services env)"; echo "[$DATABASE_URL]"'
    assert "[mine]" in shell.passes(f"DATABASE_URL=mine; {again}")
    moved = shell.passes(f'unset DATABASE_URL; PGPORT=5440; {again}; services up; psql "$DATABASE_URL" -c ""')
    assert "[postgres://shop@localhost:5440/shop]" in moved
    (shell.work / "project/.env").write_text("DATABASE_URL='postgres://me:pw@localhost:5432/own?a=b'\n")
    assert "[]" in shell.passes(f"{again}; services up; psql -U me own -c ''")


def test_mysql_says_when_a_path_is_too_long_for_its_socket(generated):
    shell = generated({".env.example": "DATABASE_URL=mysql://root@localhost/shop"}, "mariadb")
    deep = f"export SERVICES_DATA='{'a b' * 40}'"
    assert "too long for a socket" in shell.fails(f"{deep}; services up")
    shell.passes(f"{deep} SERVICES_SOCKETS=/tmp/s; services up; mariadb -S /tmp/s/mysql.sock -u root shop -e ''")


@pytest.fixture
def proven(twin, autodev, monkeypatch):
    """`proven(root, *attrs)` generates and proves, and gives what `prove` did."""

    def prove(root, *attrs, flags=()):
        twin.needs("bubblewrap", *attrs)
        monkeypatch.setenv("AUTODEV_PASS_VARIABLES", "SSL_CERT_FILE NODE_EXTRA_CA_CERTS PIP_CERT")
        if not (root / "flake.nix").exists():
            assert autodev("generate", root).status == 0
        return autodev("prove", root, "--yes", "--json", *flags)

    return prove


@pytest.mark.parametrize(
    ("name", "attrs"), [("django_postgres", ["python3", "postgresql"]), ("node_redis", ["nodejs", "redis"])]
)
def test_a_sample_with_a_server_is_proven(proven, tmp_path, name, attrs):
    root = keys.sample(name).copy_into(tmp_path)
    result = proven(root, *attrs, flags=["--isolate"]).json
    assert (result["rung"], result["fixes"]) == ("runs", []), result
    assert not (root / ".services").exists()


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


def pinging(port):
    """A project whose test talks to Redis on a port, and which names no client that the rules know."""
    ping = f"exec 5<>/dev/tcp/127.0.0.1/{port} && echo PING >&5 && read -rt 5 answer <&5 && [[ $answer == +PONG* ]]"
    return {"autodev.toml": 'packages = ["jq"]\n[workflow]\ntest = ["bash ping.bash"]\n', "ping.bash": ping}


def test_a_proof_with_redis_leaves_the_users_own_server_alone(proven, folder, listener):
    port = listener.getsockname()[1]
    ran = proven(folder({**pinging(port), ".env.example": f"REDIS_URL=redis://localhost:{port}"}), "jq", "redis")
    assert ran.json["rung"] == "runs"
    assert "a network of their own" in ran.err
    with listener.accept()[0] as probe:
        assert probe.recv(100) == b""
    listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_a_proof_starts_the_redis_that_compose_supplies(proven, folder, listener):
    port = listener.getsockname()[1]
    listener.close()
    compose = f"services:\n  cache:\n    image: redis\n    ports: ['{port}:6379']\n"
    root = folder({**pinging(port), "compose.yaml": compose, ".env.example": "REDIS_URL=redis://cache:6379"})
    assert proven(root, "jq", "redis").json["rung"] == "runs"
    assert "redis" not in (root / "flake.nix").read_text()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_refused_connection_adds_redis(proven, folder):
    script = "require('net').connect(6379, '127.0.0.1').on('connect', process.exit)"
    root = folder({"package.json": '{"scripts": {"test": "node t.js"}}', "t.js": script})
    result = proven(root, "nodejs", "redis", flags=["--isolate"]).json
    assert (result["rung"], "services.nix" in result["written"]) == ("runs", True)


def test_a_proof_without_a_sandbox_starts_redis_and_stops_it_and_spares_a_taken_port(
    proven, folder, listener, monkeypatch
):
    monkeypatch.setattr("autodev.system.sandbox.refusal", lambda _: "no user namespaces")
    port = listener.getsockname()[1]
    root = folder({**pinging(port), ".env.example": f"REDIS_URL=redis://localhost:{port}"})
    taken = proven(root, "jq", "redis")
    assert taken.status != 0
    assert f"port {port}" in taken.out
    listener.close()
    result = proven(root, "jq", "redis").json
    assert (result["rung"], result["sandboxed"]) == ("runs", False), result
    assert not (root / ".services").exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
