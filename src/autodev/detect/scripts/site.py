"""Where a command was seen, and how much that says."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import IntEnum

from autodev.detect.scripts.installs import Origin
from autodev.detect.scripts.shell import join

# The name of a task, script, CI job or section that is not part of the plain build and tests.
SIDE_JOB = re.compile(
    r"""(?<![a-z])(?:
      \w*lint\w* | fmt | format\w* | style | clippy | spell\w* | typos | audit | docs? | documentation | pages
      | site | website | releas\w* | deploy\w* | publish\w* | dist | packaging | upload | bump | changelog
      | docker\w* | containers? | images? | cover\w* | cov | codecov | bench\w* | perf | profil\w* | fuzz\w* | e2e
      | end.to.end | codeql | security | sonar\w* | analy[sz]\w* | [atm]san | ubsan | saniti[sz]\w* | valgrind
      | miri | cross | android | ios | windows | win(?:32|64)? | mingw | msvc | msys2? | mac(?:os)? | osx | darwin
      | \w*bsd | nix(?:os)? | flatpak | snap | appimage | deb | rpm | hooks? | pre.commit | watch | clean
      | uninstall | update | upgrade | stale | label\w* | translations? | examples? | demo | screenshots?
      | storybook | [lg]cov | scan.build | autoformat | tidy | cppcheck | memcheck
    )(?![a-z])""",
    re.VERBOSE | re.IGNORECASE,
)


class Trust(IntEnum):
    """Which of the commands at a place can be required."""

    MENTION = 1  # well-known programs, where the project has files for them: a line of CI or of the docs
    KNOWN = 2  # well-known programs: any other word is likely to come from a dependency
    ANY = 3


@dataclass(frozen=True)
class Site:
    """The circumstances in which commands run."""

    origin: Origin
    trust: Trust
    required: bool
    where: str = ""  # ends a reason: " in the test job"
    folder: str = ""
    group: str = ""
    rank: int = 1
    testing: bool = False  # the docs give these commands as the tests, whatever their names
    installs_only: bool = False  # nothing but install lines counts here

    def only_if(self, condition: bool) -> Site:
        return self if condition else replace(self, required=False)

    def within(self, folder: str) -> Site:
        return replace(self, folder=join("", folder))

    def inside(self, where: str) -> Site:
        """One level down, in a task or a script."""
        doubtful = self.origin in ("ci", "image") or self.trust is Trust.KNOWN
        return replace(self, where=where, trust=Trust.KNOWN if doubtful else Trust.ANY)
