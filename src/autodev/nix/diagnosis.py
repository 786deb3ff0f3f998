"""From what Nix printed to the cause: a fault in the flake, or one in the machine or the network."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from autodev.core.errors import UnavailableError
from autodev.core.verdict import Cause, Problem

MAX_LINES = 8
MAX_LINE_LENGTH = 400
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_QUOTED_SOURCE = re.compile(r"\s*\d*\|( |$)")
_PLACE = re.compile(r"\bat ([«/][^\n]*?):(\d+):\d+")
_STORE_PREFIX = re.compile(r"(?:/[\w.+-]+)+/[0-9a-z]{32}-(?:source/)?|«[^»\n]*»/")
# nixpkgs follows a refusal with a page of advice on its configuration.
_ADVICE = re.compile(r"\s*(a\) |You can install it anyway|Known issues:|package\.meta\.|hostPlatform\.|Note: )")
_OPEN, _CLOSE = "['`\u2018\"]", "['`\u2019\"]"
_PACKAGE = rf"[Pp]ackage {_OPEN}([^\s'\u2019]+?)(?:-(?P<version>\d[^\s'\u2019]*))?{_CLOSE}.*"
_GONE = r"(?:removed|renamed|replaced|dropped|deprecated|moved|superseded|end.of.life|EOL|no longer)\b"

# The first that matches the start of the cause wins. Group 1 is the subject.
_CAUSES = (
    (Cause.SYNTAX, r"syntax error|path has a trailing slash|duplicate formal function argument"),
    (Cause.SYNTAX, r"(?:dynamic )?attribute '([^']*)' already defined"),
    (Cause.UNKNOWN_NAME, r"attribute '([^']*)' missing"),
    (Cause.UNKNOWN_NAME, r"undefined variable '([^']*)'"),
    (Cause.UNFREE, rf"(?:Refusing to evaluate )?{_PACKAGE}has an unfree license"),
    (Cause.INSECURE, rf"(?:Refusing to evaluate )?{_PACKAGE}is marked as insecure"),
    (Cause.UNSUPPORTED, rf"(?:Refusing to evaluate )?{_PACKAGE}is not (?:available|supported) on"),
    (Cause.BROKEN, rf"(?:Refusing to evaluate )?{_PACKAGE}(?:is marked as broken|has (?:the following )?problem)"),
    (Cause.UNSUPPORTED, r"(?:Nixpkgs \S+ has dropped support for ([\w-]+)|.{0,80}[Uu]nsupported (?:system|platform))"),
    (Cause.NOT_A_PACKAGE, r"[Dd]ependency is not of a valid type|it is not a package"),
    (Cause.NO_SHELL, r"(?:flake attribute )?'(devShells?\b[^']*)' is not a derivation"),
    (Cause.NO_SHELL, r"'([^']*)' is not a valid system type"),
    (Cause.NO_SHELL, r"flake '[^']*' does not provide attribute"),
    (Cause.NO_FLAKE, r"flake '[^']*' (?:lacks attribute 'outputs'|has an unsupported attribute '([^']*)')"),
    (Cause.FORBIDDEN, r"access to (?:absolute path|URI|path) '([^']*)' is forbidden"),
    (Cause.FORBIDDEN, r"cannot build '[^']*' during evaluation"),
    (Cause.FORBIDDEN, r"cannot look up '([^']*)' in pure evaluation mode|in pure evaluation mode"),
    (Cause.NO_FILE, r"(?:path|opening \w+|getting status of) '([^']*)'(?: does not exist|: No such file)"),
    (Cause.BUILD, r"(?:builder for|Cannot build|\d+ dependencies of derivation|hash mismatch in)"),
    (Cause.REMOVED, rf"[^\n]{{0,100}}?(?<!\w){_OPEN}([\w.+-]+){_CLOSE},? (?:\w+ ){{0,4}}{_GONE}"),
    (Cause.REMOVED, rf"(?:The )?{_OPEN}?([\w.+-]+)[^\n]{{0,200}}?\b{_GONE}"),
)

# Faults that no change to the flake would cure, and what does.
_OUTAGES = (
    (
        r"HTTP error 401",
        "The server refused Nix's credentials. Renew or remove the token in the `access-tokens` setting of nix.conf.",
    ),
    (
        r"HTTP error (?:403|429)|API rate limit exceeded",
        "Wait a while, or give Nix a token in the `access-tokens` setting of nix.conf.",
    ),
    (
        r"^(?:Failed to open archive|unable to download|unable to access|Failed to fetch git|.*Could not resolve host)"
        r"|^program '?\"?git'?\"? failed|some substitutes for the outputs",
        "Check the network and any proxy, or name a local copy with --override-input.",
    ),
    (
        r"^cannot connect to socket at|^cannot open connection to remote store|^Nix daemon disconnected"
        r"|^could not connect to any lix socket",
        "Start the Nix daemon, and check that you may use it.",
    ),
    (r"No space left on device|database or disk is full", "Free some space; `nix store gc` may help."),
    (
        r"^could not set permissions on|^(?:opening lock file|creating directory) .*(?:Permission denied|Read-only)"
        r"|is not owned by current user|^the group '.*' specified in 'build-users-group'|^.*SQLite database",
        "Check the Nix installation and its permissions; `nix config check` may help.",
    ),
    (r"^experimental Nix feature '(?:flakes|nix-command)' is disabled", "Allow flakes in this Nix's configuration."),
)


def printable(text: str) -> str:
    return _ESCAPES.sub("", text)


def _last_error(stderr: str) -> tuple[list[str], str]:
    """The lines of the cause, and the trace above them."""
    lines = [line for line in printable(stderr).split("\n") if not _QUOTED_SOURCE.match(line)]
    starts = [number for number, line in enumerate(lines) if re.match(r"\s*error:", line)]
    if not starts:
        return lines[-MAX_LINES:], ""
    # A failed build is reported first, and then once more for each thing that depends on it.
    built = (number for number in starts if re.match(r"\s*error: (builder for|Cannot build)", lines[number]))
    start = next(built, starts[-1])
    end = next((n for n in range(start + 1, len(lines)) if re.match(r"error:|warning:|trace:", lines[n])), len(lines))
    first = lines[start].partition("error:")[2].strip()
    return [first, *textwrap.dedent("\n".join(lines[start + 1 : end])).split("\n")], "\n".join(lines[:start])


def cause_of(stderr: str) -> str:
    """The cause in a few lines: no trace, no quoted source, no store hash."""
    kept: list[str] = []
    for line in _last_error(stderr)[0]:
        if _ADVICE.match(line):
            break
        if line.strip() and not _PLACE.match(line.strip()) and "--show-trace" not in line:
            kept.append(_STORE_PREFIX.sub("", line.rstrip())[:MAX_LINE_LENGTH])
    return "\n".join(kept[:MAX_LINES]) or "Nix failed and gave no reason"


def is_missing_source(stderr: str) -> bool:
    """The server answered, and does not have what the flake names."""
    return bool(re.search(r"HTTP error (?:404|422)|^cannot find flake '", cause_of(stderr)))


def raise_outage(status: int, stderr: str) -> None:
    """Raises UnavailableError when the fault is not the flake's."""
    cause = cause_of(stderr)
    if status < 0 and "stack overflow" not in stderr:
        raise UnavailableError(f"Nix was ended by signal {-status}. Check that there is enough memory and try again.")
    if is_missing_source(stderr) or re.match("builder for|Cannot build", cause):
        return
    for pattern, cure in _OUTAGES:
        if re.search(pattern, cause):
            raise UnavailableError(f"Nix cannot go on: {cause.splitlines()[0].rstrip('.')}. {cure}")


def diagnose(stderr: str, roots: Sequence[str] = ()) -> Problem:
    """`roots` are the places where Nix saw the flake; the innermost position within them is the one reported."""
    lines, trace = _last_error(stderr)
    message = cause_of(stderr)
    for root in roots:
        message = message.replace(f"{root}/", "").replace(f"path:{root}", ".").replace(root, ".")
    message = re.sub(r"flake '\.?(?:path:)?[^' ]*' (?=lacks|has an|does not)", "flake '.' ", message)
    problem = classify(message)
    places = _PLACE.findall("\n".join(lines)) + _PLACE.findall(trace)[::-1]
    own = ((path[len(root) + 1 :], line) for path, line in places for root in roots if path.startswith(f"{root}/"))
    file, line = next(own, ("", ""))
    if file and file != "flake.nix":
        return replace(problem, message=f"{message}\nat {file}:{line}", imported=file)
    return replace(problem, line=int(line) if file else None)


def classify(message: str) -> Problem:
    """What Nix or nixpkgs said, as a value."""
    for cause, pattern in _CAUSES:
        if match := re.match(pattern, message, re.DOTALL):
            version = match.groupdict().get("version") or ""
            return Problem(cause, message, (match.lastindex and match[1]) or "", version=version)
    return Problem(Cause.EVALUATION, message)
