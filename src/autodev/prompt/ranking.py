"""Which of a project's files tell a model the most about what the project needs."""

import re
from enum import IntEnum

from autodev.detect.scope import TESTS, is_aside


class Rank(IntEnum):
    MANIFEST = 0
    GUIDE = 1  # CI, container files and the instructions for building
    CONFIG = 2
    SOURCE = 3
    BULK = 4  # lock files, licences and data


def _names(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|/)(?:{pattern})$", re.VERBOSE | re.IGNORECASE)


_BULK = _names(
    r"""[^/]*[.-]lock(?:\.\w+|file)? | go\.(?:work\.)?sum | manifest\.toml | npm-shrinkwrap\.json | gradlew | mvnw
      | (?:licen[cs]e|copying|notice|authors|change(?:log|s)|history|news|code.of.conduct)(?:[.-][\w.]+)?
      | [^/]+\.(?:svg|csv|tsv|map|min\.\w+|snap|pot?|ipynb|log|jsonl) | \.git(?:ignore|attributes|keep)"""
)
_MANIFEST = _names(
    r"""(?:package|composer|deno|elm|dub|global|vcpkg|haxelib|meta6|info|spago|bower)\.(?:jsonc?|ya?ml|swift|sdl|rkt)
      | (?:cargo|pyproject|project|gleam|fpm|alire|pixi|foundry|lakefile|pack|\.?mise|rust-toolchain)\.toml
      | (?:gnu)?makefile(?:\.(?:am|pl))? | \.?justfile | taskfile\.ya?ml | cmakelists\.txt | meson\.build
      | configure\.(?:ac|in) | (?:gem|rake|pip|cpan|brew|conan|ql)file | s(?:con|cons)struct | xmake\.lua
      | (?:build|settings)\.(?:sbt|sc|mill|gradle(?:\.kts)?|zig(?:\.zon)?|xml|properties|sh|pl) | plugins\.sbt
      | pom\.xml | go\.(?:mod|work) | v\.mod | mix\.exs | rebar\.config | deps\.edn | project\.clj | dune-project
      | setup\.(?:py|cfg) | requirements[\w.-]*\.txt | (?:environment|pubspec|shard|stack)\.ya?ml | cabal\.project
      | gradle\.properties | (?:module|workspace)\.bazel | (?-i:DESCRIPTION) | pack\.pl | conanfile\.\w+
      | \.(?:tool-versions|nvmrc|sdkmanrc|\w+-version) | rust-toolchain | (?:shell|default|flake)\.nix
      | [^/]+\.(?:cabal|opam|nimble|gemspec|rockspec|[cf]sproj|asd|gpr|ipkg|lpi|agda-lib)"""
)
_GUIDE = _names(
    r"""(?:readme|install|installation|building|build|contributing|hacking|development|developing)
          (?:\.(?:md|markdown|rst|txt|org|adoc))?
      | (?:docker|container)file[\w.-]* | (?:docker-)?compose[\w.-]*\.ya?ml | devcontainer\.json | jenkinsfile
      | \.(?:github|forgejo|gitea)/workflows/[^/]+ | \.(?:gitlab-ci|travis|woodpecker|cirrus|drone|build)\.ya?ml
      | \.circleci/config\.yml | \.builds/[^/]+ | azure-pipelines\.yml"""
)
_CONFIG = _names(r"\.[^/]+ | [^/]+\.(?:toml|ya?ml|jsonc?|ini|cfg|conf|properties|cmake|mk|sh|bash|config\.\w+)")


def rank(path: str) -> Rank:
    if _BULK.search(path):
        return Rank.BULK
    if _GUIDE.search(path) and (path.count("/") < 2 or path.startswith(".")) and not TESTS.search(path):
        return Rank.GUIDE
    if is_aside(path) or TESTS.search(path):
        return Rank.SOURCE
    if _MANIFEST.search(path):
        return Rank.MANIFEST if path.count("/") < 3 else Rank.CONFIG
    return Rank.CONFIG if _CONFIG.search(path) and path.count("/") < 2 else Rank.SOURCE


def by_rank(path: str) -> tuple[Rank, bool, int, str]:
    """A sort key: the most telling files first."""
    kind = rank(path)
    return kind, kind is Rank.SOURCE and is_aside(path), path.count("/"), path
