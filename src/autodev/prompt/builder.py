"""Filling a prompt file with a project, within a model's window."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from autodev.core.errors import InputError
from autodev.core.progress import Progress
from autodev.project.view import Project
from autodev.prompt.budget import estimate, head, prompt_room
from autodev.prompt.ranking import Rank, by_rank, rank
from autodev.prompt.template import CONTENTS, NAME, TREE, Template, fill, load
from autodev.prompt.tree import Tree, shown
from autodev.system.secrets import redact

CUT = "\n[cut short]"
SMALLEST_PART = 150  # tokens; less of a file than this says nothing
BYTES_A_TOKEN = 9  # at most
SNIFF_BYTES = 8192
LEFT_FOR_GUIDES = 0.25  # of the room, so that a project of many manifests still shows its README and CI


@dataclass
class _Objects:
    """The repeated part of a prompt."""

    texts: dict[str, str] = field(default_factory=dict)
    cut: list[str] = field(default_factory=list)
    tokens: int = 0


@dataclass(frozen=True)
class Filled:
    text: str
    files: tuple[str, ...]  # those whose contents it holds


def build(
    project: Project, name_or_file: str, context: int, depth: int | None = None, progress: Progress | None = None
) -> str:
    return filled(project, name_or_file, context, depth, progress).text


def filled(
    project: Project, name_or_file: str, context: int, depth: int | None = None, progress: Progress | None = None
) -> Filled:
    """The prompt, leaving room in `context` for a reply and a repair. `progress` hears what was left out."""
    template = load(name_or_file)
    depth = template.depth if depth is None else depth
    if depth < 0:
        raise InputError(f"A depth of {depth} is not possible. Use 0 or more.")
    bare = fill(template.premise, {TREE: ""}) + fill(template.conclusion, {TREE: ""})
    room = prompt_room(context) - estimate(bare) - 8
    if room < 0:
        raise InputError(
            f"The prompt {name_or_file} takes {estimate(bare)} tokens before any of the project, and a window of "
            f"{context} leaves it {max(prompt_room(context), 0)}. Raise --context, or use a shorter prompt."
        )
    tree = Tree(_text_files(project, depth, room) if depth else (), depth)
    uses = template.premise.count(TREE) + template.conclusion.count(TREE)
    drawn = tree.fitting(room // uses) if uses else ()
    objects = _objects(project, template, tree, room - uses * estimate(tree.draw(drawn)))
    if uses and CONTENTS in template.fsobject and (objects.cut or len(objects.texts) < len(tree.entries)):
        drawn = tree.fitting(room // 4 // uses)  # not everything fits, and contents say more than names
        objects = _objects(project, template, tree, room - uses * estimate(tree.draw(drawn)))
    if progress:
        sent = objects.texts if CONTENTS in template.fsobject else {*drawn, *objects.texts}
        left_out = [entry for entry in tree.entries if entry not in sent and not entry.endswith("/")]
        _report(progress, context, left_out if uses or template.fsobject else [], objects.cut)
    values = {TREE: tree.draw(drawn)}
    parts = (fill(template.premise, values), *objects.texts.values(), fill(template.conclusion, values))
    files = tuple(entry for entry in objects.texts if CONTENTS in template.fsobject and not entry.endswith("/"))
    return Filled("".join(_line_ended(part) for part in parts).encode(errors="replace").decode(), files)


def _text_files(project: Project, depth: int, room: int) -> list[str]:
    """Most telling first. A file beyond `depth` only shows that its folder exists, and is not opened.

    Each name costs a token or more, so only the first `room` files can be sent, and the rest are not opened either.
    """
    paths: list[str] = []
    opened = 0
    for path in sorted(project.paths, key=by_rank):
        if path.count("/") < depth and opened <= room:
            if project.file(path).read(SNIFF_BYTES) is None:
                continue
            opened += 1
        paths.append(path)
    return paths


def _objects(project: Project, template: Template, tree: Tree, room: int) -> _Objects:
    objects = _Objects()
    if not template.fsobject:
        return objects
    for kind, group in groupby(sorted(tree.entries, key=_tier), key=_tier):
        left = room - objects.tokens
        entries = list(group)[: max(left, 0)]
        if kind is Rank.MANIFEST and CONTENTS in template.fsobject:
            guides = (
                project.file(entry).size + estimate(_object(template, entry, ""))
                for entry in tree.entries
                if _tier(entry) is Rank.GUIDE
            )
            left -= min(sum(guides), int(room * LEFT_FOR_GUIDES))
        _add(objects, project, template, tree, entries, left)
    return objects


def _tier(entry: str) -> Rank:
    return Rank.BULK if entry.endswith("/") else rank(entry)


def _add(objects: _Objects, project: Project, template: Template, tree: Tree, entries: list[str], room: int) -> None:
    """Entries of one rank share the room: short ones go whole, and long ones are cut to the same length."""
    uses = template.fsobject.count(CONTENTS)
    found: list[tuple[str, str, int, int]] = []
    least = 0
    for entry in entries:
        if least > room:
            break
        if (text := _contents(project, tree, entry, room + 1) if uses else "") is not None:
            frame, size = estimate(_object(template, entry, "")) + 2, uses * estimate(text)
            found.append((entry, text, frame, size))
            least += frame + min(size, SMALLEST_PART)
    share = max(_share([size for *_, size in found], room - sum(item[2] for item in found)), SMALLEST_PART)
    for entry, text, frame, size in found:
        allowed = min(share, room - frame)
        cut = size > allowed
        if cut and (not uses or allowed < SMALLEST_PART // 2):
            continue
        whole = _object(template, entry, head(text, allowed // uses - estimate(CUT)).rstrip() + CUT if cut else text)
        if (cost := estimate(whole)) <= room:
            objects.texts[entry] = whole
            objects.cut += [entry] * cut
            objects.tokens += cost
            room -= cost


def _share(sizes: Sequence[int], room: int) -> int:
    """The largest cap under which all the sizes together stay within `room`."""
    for done, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - done) > room:
            return room // (len(sizes) - done)
        room -= size
    return max(sizes, default=0)


def _contents(project: Project, tree: Tree, entry: str, tokens: int) -> str | None:
    if entry.endswith("/"):
        return "\n".join(tree.names_in(entry))
    # Four bytes a character in UTF-32, so a file that is not read to its end is certain to be marked as cut.
    text = project.file(entry).read(max(4 * BYTES_A_TOKEN * tokens, SNIFF_BYTES))
    return None if text is None else redact(text[: BYTES_A_TOKEN * tokens + SNIFF_BYTES], path=entry).rstrip("\n")


def _object(template: Template, entry: str, contents: str) -> str:
    return _line_ended(fill(template.fsobject, {NAME: shown(entry), CONTENTS: contents}))


def _line_ended(text: str) -> str:
    return text if not text or text.endswith("\n") else f"{text}\n"


def _report(progress: Progress, context: int, left_out: Sequence[str], cut: Sequence[str]) -> None:
    said = [f"{what}: {_some(paths)}" for what, paths in (("cut short", cut), ("left out", left_out)) if paths]
    if said:
        progress.note(
            f"The project does not fit a window of {context} tokens; {'; '.join(said)}. "
            "Use --exclude, --depth or --context to change what is sent."
        )


def _some(paths: Sequence[str], limit: int = 4) -> str:
    return ", ".join(map(shown, paths[:limit])) + (f" and {len(paths) - limit} more" if len(paths) > limit else "")
