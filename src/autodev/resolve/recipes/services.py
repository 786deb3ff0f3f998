"""The shell's `services` command: which servers it starts, what they hold, and how their clients find them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote

from autodev.core import environment
from autodev.core.need import Need, Weight
from autodev.core.notice import Notice
from autodev.core.service import Detail
from autodev.flake import hook, text
from autodev.resolve import extensions
from autodev.resolve.draft import Draft, Pick
from autodev.resolve.plan import Requirement
from autodev.resolve.recipes import bundles
from autodev.resolve.tables import DATA, table, words

FILE, BINDING = "services.nix", "services"


@dataclass
class Server:
    """All that the needs say of one server."""

    row: Mapping[str, Any]
    needs: Sequence[Need]  # the weightiest first
    users: dict[str, str] = field(default_factory=dict)  # with their passwords

    def __post_init__(self) -> None:
        for need in self.needs:
            own, user = {}, self.row.get("admin", "")
            for key, value in need.options:
                if key in (Detail.USER, Detail.PASSWORD):
                    user = value if key == Detail.USER else user
                    own[user] = value if key == Detail.PASSWORD and "login" not in self.row else ""
            self.users |= {name: secret for name, secret in own.items() if not self.users.get(name)}
        if self.row.get("login") == "none":
            self.users = {}

    def values(self, *keys: Detail) -> list[str]:
        return list(dict.fromkeys(value for need in self.needs for key, value in need.options if key in keys))

    @property
    def port(self) -> int:
        ports = (int(port) for port in self.values(Detail.PORT) if re.fullmatch(r"[0-9]{1,5}", port))
        return next((port for port in ports if 0 < port < 65536), int(self.row["port"]))

    def variables(self) -> dict[str, str]:
        """The project's own follow the port that won, and one that could choose code to run is never among them."""
        named: dict[str, str] = {}
        for need in self.needs:
            own = next(iter(need.values(Detail.PORT)), str(self.row["port"]))
            for name, _, value in (each.partition("=") for each in need.values(Detail.VARIABLE)):
                moved = re.sub(rf"(?:(?<=127.0.0.1:)|(?<=localhost:)|^){re.escape(own)}\b", str(self.port), value)
                moved = re.sub(r"(?<=://)[^/@]*@", "", moved) if self.row.get("login") == "none" else moved
                variable = environment.variable(name, moved, need.evidence)
                if environment.is_valid(variable) and not environment.could_execute(variable):
                    named.setdefault(name, moved)
        user, password = next(iter(self.users.items()), (self.row.get("admin", ""), ""))
        password = password or "guest" * (user == "guest")
        fields = {
            "port": self.port,
            "account": ":".join(quote(part, safe="") for part in (user, password) if part),
            "database": quote([*self.values(Detail.DATABASE), user * (self.row.get("login") == "user")][0], safe=""),
        }
        usual = self.row.get("env", {}) | ({} if named or self.values(Detail.CONFIGURED) else self.row["url"])
        plain = {name: re.sub(r"(?<=//)default@|/$", "", value.format_map(fields)) for name, value in usual.items()}
        return plain | named

    def settings(self) -> Iterator[str]:
        """Its attributes in the flake."""
        moved = self.port != self.row["port"]
        yield text.followed(f"port = {self.port};", _named(self.port) * moved)
        users = [_user(*each) for each in self.users.items() if each[1] or each[0] != self.row.get("admin")]
        if users:
            yield _list("users", users)
        installed = map(extensions.in_sql, self.values(Detail.EXTENSION, Detail.AVAILABLE))
        created = (extensions.in_sql(e) for e in self.values(Detail.EXTENSION) if extensions.package(e) is not None)
        later = {*words("extensions", "single"), *self.values(Detail.AVAILABLE)}
        lists = {
            "databases": self.values(Detail.DATABASE) if self.row.get("databases") else [],
            "extensions": [name for name in created if name not in later],
            "preload": [name for name in installed if name in words("extensions", "preload")],
        }
        for key, values in lists.items():
            if items := [(text.string(value), _named(value)) for value in dict.fromkeys(values)]:
                yield _list(key, items)
        own = {each.partition("=")[0] for each in self.values(Detail.VARIABLE)}
        variables = self.variables().items()
        lines = [
            text.followed(f"{key} = {text.string(value)};", _named(key) * (key in own)) for key, value in variables
        ]
        yield from [f"env = {text.attrset(lines)};"] if len(lines) > 1 else (f"env.{each}" for each in lines)


def _user(name: str, secret: str) -> tuple[str, str]:
    line = f"name = {text.string(name)};"
    if not secret:
        return text.attrset([line]), _named(name)
    password = text.followed(f"password = {text.string(secret)};", _named("the password"))
    return text.attrset([text.followed(line, _named(name)), password]), ""


def _named(value: object) -> str:
    """A reason that repeats its value, so that a line which a person has copied or changed can be told."""
    return f"the project names {value}"


def _list(key: str, items: Sequence[tuple[str, str]]) -> str:
    """Each item has its reason at the end of its line."""
    if len(items) == 1:
        return text.followed(f"{key} = {text.listing([items[0][0]])};", items[0][1])
    return f"{key} = {text.listing(text.followed(*item) for item in items)};"


def _servers(draft: Draft) -> dict[str, tuple[Pick, Server]]:
    found = {}
    rows = table("features")["service"]
    asked = draft.wants.services
    # One that the shell holds in place of another serves for that.
    standing_in = {name: replace(asked[e], name=name) for name in rows if (e := rows[name].get("replaces")) in asked}
    for name, first in (standing_in | asked).items():
        row = rows[name]
        held = (e for e in draft.picks.values() if {row["command"], first.name} & {n.name for n in e.want.required})
        if pick := next(held, None):
            served = draft.wants.by_key.get(row.get("replaces", ""))
            needs = [*pick.want.needs, *(served.needs if served else ())]
            found[name] = pick, Server(row, sorted(needs, key=lambda need: -need.evidence.weight))
    return {name: each for name, each in found.items() if all(rows[other].get("replaces") != name for other in found)}


def with_extensions(draft: Draft) -> None:
    """PostgreSQL finds only the extensions that are joined with it."""
    if not (found := _servers(draft).get("postgresql")):
        return
    pick, server = found
    linux = tuple(system for system in draft.shell.systems if system.endswith("-linux"))

    def on(attr: str) -> tuple[str, ...] | None:
        return linux if attr in words("extensions", "linux") and linux != draft.shell.systems else None

    attrs: dict[str, str] = {}  # with their reasons
    for need in server.needs:
        for name in (*need.values(Detail.EXTENSION), *need.values(Detail.AVAILABLE)):
            if (attr := extensions.package(name)) is None:
                draft.warnings.append(Notice("services.extension", name=name, evidence=need.evidence))
            elif attr and attr not in attrs:
                for each in (attr, *table("extensions")["needs"].get(attr, "").split()):
                    attrs.setdefault(each, need.evidence.reason)
                if need.evidence.weight > Weight.HINT:
                    pnames = frozenset({attr, attr.removesuffix("-apache"), attr.replace("_", "-")})
                    package = replace(pick.package, systems=on(attr))
                    pick.modules.append(Requirement(need, package, pnames, module=name))
    if attrs:
        items = [(text.followed(f"ps.{attr}", why), on(attr)) for attr, why in attrs.items() if on(attr) != ()]
        listed = text.conditional_listing(items, draft.shell.systems, expand=True)
        draft.bind(pick, "postgresql", bundles.call(f"{pick.operand}.withPackages", "ps", listed))


def command(draft: Draft) -> None:
    servers = {name: server for name, (_, server) in sorted(_servers(draft).items())}
    if not servers:
        return
    entries = [f"servers.{name} = {text.attrset([*server.settings()])};" for name, server in servers.items()]
    draft.shell.bindings[BINDING] = f"pkgs.callPackage ./{FILE} {{\n" + text.indent("\n".join(entries)) + "\n}"
    draft.shell.beside[FILE] = (DATA / FILE).read_text("utf-8")
    top = f"''${{{hook.top(draft.shell)}}}" if draft.shell.folder else f"${hook.ROOT}"  # the parts share their servers
    draft.shell.hook.append(f'export PATH="${{{BINDING}}}/bin:$PATH" SERVICES_ROOT="{top}"\neval "$(services env)"')
    draft.shell.servers = list(servers)
    draft.notes += [Notice("resolve.service", title=server.row["title"]) for server in servers.values()]
