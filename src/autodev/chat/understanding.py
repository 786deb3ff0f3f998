"""From classified clauses to what is to be done: changes, questions, and what must be asked first."""

import re
from collections.abc import Sequence
from dataclasses import replace

from autodev.chat import answers, summarizer, vocabulary
from autodev.chat.advisor import Advisor
from autodev.chat.agenda import Agenda, Change
from autodev.chat.answers import Question
from autodev.chat.classifier import Kind, Request, classify, is_order
from autodev.chat.cues import Act, Cue
from autodev.chat.facts import Facts
from autodev.chat.history import Clarification, Turn
from autodev.chat.leftovers import Leftover, leftovers
from autodev.chat.parser import Clause, parse
from autodev.chat.references import Context, Referents
from autodev.chat.things import LATEST, THING, Pointer, Thing
from autodev.chat.vocabulary import key
from autodev.core.version import parse_version
from autodev.resolve import names, search
from autodev.resolve.resolver import ASKED

SHORT = 3  # sentences; a longer message is an email or a brief, whose "it" is not about an earlier turn
_COUNTS = {"two": 2, "three": 3, **{str(number): number for number in range(2, 10)}}
_PURPOSE = re.compile(r".*? (?:to|for|that|which) ")  # what precedes it in "a tool to resize images"
_SETTING = re.compile(r"\b(?:set|export|add|define|unset|remove)\b.*(?:\b(?:variable|env var|hook|alias)|\w=\S)")


def understand(message: str, facts: Facts, turns: Sequence[Turn], advisor: Advisor) -> Agenda:
    known = {word.lower() for word in (*facts.attrs, *(each for turn in turns for each in turn.subjects))}
    requests = classify(parse(message, known))
    reader = _Reader(facts, turns, advisor, long=len({each.clause.sentence for each in requests}) > SHORT)
    for request in requests:
        reader.read(request)
    return reader.result()


class _Reader:
    def __init__(self, facts: Facts, turns: Sequence[Turn], advisor: Advisor, long: bool) -> None:
        self.facts, self.turns, self.advisor, self.long = facts, turns, advisor, long
        self.context = Context(facts, [] if long else turns)
        self.found = Agenda(act="" if long else next((turn.act for turn in reversed(turns) if turn.act), ""))
        self._acted = False
        self._passed: list[str] = []  # named, and not acted on
        self._settled: set[str] = set()  # the keys that a plain request has spoken for
        self._about: dict[str, list[Change]] = {}  # by key, the changes so far that add or remove it
        self._leftovers: list[Leftover] = []
        self._last_named = 0  # the sentence that last named something

    def result(self) -> Agenda:
        found = self.found
        found.changes = [each for each in found.changes if each.add or each.remove]
        found.questions = list(dict.fromkeys(found.questions))
        found.weigh(self.long)
        found.admit(self._leftovers, self.long)
        subjects = set(map(key, found.subjects))
        if passed := [each for each in dict.fromkeys(self._passed) if key(each) not in subjects]:
            found.remarks.append(f"I saw no request about {', '.join(passed)}, so I left that as it is.")
        found.subjects = list(dict.fromkeys(found.subjects or passed))
        found.act = found.act if self._acted else ""
        return found

    def read(self, request: Request) -> None:
        clause, before = request.clause, len(self.found.subjects)
        if clause.sentence > self._last_named + 1:
            self.context.said.clear()
        if request.kind is Kind.UNDO and self.found.changes:
            undone = self.found.changes.pop()
            undone.add, undone.remove = [], []
        elif request.kind in (Kind.UNDO, Kind.FIX):
            if not self.long or request.kind is Kind.FIX:
                self.found.special = request.kind
                self.found.undos = next((n for said, n in _COUNTS.items() if f"last {said} " in clause.shape), 1)
        elif request.kind is Kind.QUESTION:
            self._question(clause)
        elif _SETTING.search(clause.shape) and not clause.quoted and not re.search(r"(?<!\w)=|>=", clause.text):
            self.found.remarks.append(f'I change only packages, so "{clause.text}" is for you to edit in the flake.')
        else:
            self._leftovers += leftovers(request)
            if request.kind is not Kind.REMARK:
                self._change(request)
        self._remember(request, self.found.subjects[before:])

    def _remember(self, request: Request, subjects: list[str]) -> None:
        """Notes what the clause spoke of, for the pronouns of the next one."""
        clause = request.clause
        named = [thing.name for thing in clause.things if thing.name]
        if not clause.quoted and not (request.cues and request.kind is Kind.REMARK):
            self._passed += [name for name in named if name in vocabulary.familiar()]
        pointed = (self.context.resolve(each, False) for each in clause.things if each.kind or " " in each.text)
        if group := subjects or named or [n for r in pointed if not r.unclear for n in r.names]:
            self.context.said.append(group)
            self._last_named = clause.sentence

    def _question(self, clause: Clause) -> None:
        general = answers.topic_of(clause.shape, named=False)
        things = [each for each in clause.things if each.pointer is Pointer.NAME or each.kind] or clause.things
        vague = all(each.pointer in (Pointer.IT, Pointer.ADDED, Pointer.REMOVED) for each in things)
        things = [each for each in things if not each.shaky or not general]
        of_the_shell = vague and general not in ("", "list") and "why" not in clause.shape
        words = self._asked_about([] if of_the_shell else things) if things or general else self._implied(clause)
        if words is not None:
            self._ask_about(clause, words, bool(things))

    def _asked_about(self, things: Sequence[Thing]) -> list[str] | None:
        """None where a remark has answered the question."""
        words: list[str] = []
        for thing in things:
            meant = self.context.resolve(thing, adding=False).names
            if thing.kind and not meant:
                self.found.remarks.append(f"The shell has none of {', '.join(thing.kind)}.")
                return None
            words += [f"{name}@{thing.version}" if thing.version[:1].isdigit() else name for name in meant]
        return words

    def _implied(self, clause: Clause) -> list[str]:
        """A short question that names nothing, such as "which version?", is about the last subject."""
        short = len(clause.shape.split()) <= 6 or "which one" in clause.shape
        return self.context.latest if short and answers.topic_of(clause.shape, named=True) != "about" else []

    def _ask_about(self, clause: Clause, words: list[str], points: bool) -> None:
        topic = answers.topic_of(clause.shape, named=bool(words)) or answers.topic_of(clause.whole, named=False)
        if words:
            topic = "why" if topic == "history" and "why" in clause.shape else topic
        elif self.long and not re.search(r"\b(?:shell|flake|nix\w*|env\w*|packages?)\b", clause.shape):
            return
        elif not topic and points and re.search(r"\b(?:add|remov|chang)\w*", clause.text.lower()):
            topic = "history"
        if topic or not self.found.questions:
            self._ask(Question(topic or self.advisor.topic(clause.text), tuple(dict.fromkeys(words))))

    def _ask(self, question: Question) -> None:
        self.found.questions.append(question)
        self._note(f"ask {question.topic}", question.words)

    def _note(self, act: str, words: Sequence[str]) -> None:
        self.found.act, self._acted = act, True
        self.found.subjects += [word.partition("@")[0] for word in words]

    def _change(self, request: Request) -> None:
        options = [cue.thing.word for cue in request.cues if cue.thing.name and cue.act is Act.ADD]
        if len(options) == len(request.cues) > 1 and re.search(f"{THING},? or {THING}", request.clause.shape):
            self.found.clarifications.append(Clarification("Which of them do you want?", options))
            self._note("add", options)
            return
        swap = Change(sure=request.kind is Kind.CHANGE, order=is_order(request.clause))
        asked = len(self.found.clarifications)
        for cue in request.cues:
            self._follow(request, cue, swap)
        if re.search(r"\b(?:only|just) (?:want|need|keep)|\bkeep (?:only|just)", request.clause.shape):
            self._drop_the_rest(request)
        if (swap.add or swap.remove) and len(self.found.clarifications) > asked:
            waiting = self.found.clarifications[-1]
            waiting.add, waiting.remove = swap.add, swap.remove
        elif swap.add or swap.remove:
            self._record(swap)

    def _record(self, change: Change) -> None:
        self.found.changes.append(change)
        for each in set(map(key, (*change.add, *change.remove))):
            self._about.setdefault(each, []).append(change)

    def _follow(self, request: Request, cue: Cue, swap: Change) -> None:
        """Makes one cue a change of its own, or a half of `swap`."""
        # A pronoun means a name earlier in its own clause before it means anything further back.
        things, pronoun = request.clause.things, cue.thing.pointer in (Pointer.IT, Pointer.THEM)
        if pronoun and (earlier := [each.name for each in things[: things.index(cue.thing)] if each.name]):
            self.context.said.append(earlier)
        sure = request.kind is Kind.CHANGE and cue.thing.pointer is not Pointer.EVERYTHING
        if cue.act is Act.SAME:
            cue, sure = self._repeated(cue, sure)
        elif (cue.act is Act.MENTION and not sure) or (request.kind is Kind.UNDECIDED and cue.stated):
            cue, sure = self._decided(request, cue)
        if cue.act is not Act.MENTION:
            change = swap if cue.swap else Change(sure=sure, order=swap.order)
            change.inferred = request.kind is Kind.UNDECIDED
            change.pointed |= pronoun
            self._act(cue, change, request)
            if not cue.swap:
                self._record(change)

    def _drop_the_rest(self, request: Request) -> None:
        """ "I only want X", of several that have just been added."""
        recent = [each for group in self.context.added()[:2] for each in group]
        recent = next((group for group in self.context.added()[:1] if len(group) > 1), recent)
        wanted = {key(name) for cue in request.cues for name in self.context.resolve(cue.thing, False).names}
        if wanted and wanted < set(map(key, recent)):
            rest = [each for each in recent if key(each) not in wanted]
            self._record(Change(remove=rest, sure=request.kind is Kind.CHANGE))

    def _repeated(self, cue: Cue, sure: bool) -> tuple[Cue, bool]:
        act, _, topic = self.found.act.partition(" ")
        if act == "ask" or (not act and not sure):
            meant = self.context.resolve(cue.thing, adding=False).names or [cue.thing.text]
            self._ask(Question(topic or "about", tuple(meant)))
            return replace(cue, act=Act.MENTION), sure
        if act == LATEST and not cue.thing.version:
            return Cue(Act.ADD, replace(cue.thing, version=LATEST)), sure
        if cue.thing.version and act != "remove":
            return replace(cue, act=Act.ADD), sure
        acts = {"remove": Act.REMOVE, "version": Act.UPGRADE, "keep": Act.KEEP}
        return replace(cue, act=acts.get(act, Act.ADD)), sure and bool(act)

    def _decided(self, request: Request, cue: Cue) -> tuple[Cue, bool]:
        """A package that is named with no request. Only a model's word makes that more than a doubtful change."""
        meant = self.context.resolve(cue.thing, adding=True)
        if meant.unclear or len(meant.names) != 1 or key(meant.names[0]) in self._settled:
            return replace(cue, act=Act.MENTION), False
        word = replace(cue.thing, name=meant.names[0]).word
        wish = None
        if request.kind is Kind.UNDECIDED and not (cue.stated and self._holds(word)):
            summary = summarizer.summary(self.turns, [word], cue.thing.pointer is not Pointer.NAME and not self.long)
            wish = self.advisor.intent(request.clause.text, word, bool(self.facts.held(word)), summary)
        alone = request.clause.shape == request.clause.whole and not (self.long or cue.stated)
        if wish == "explain" or (not wish and alone and cue.thing.name and self._holds(word)):
            self._ask(Question("about", (word,)))
        if wish in ("install", "uninstall"):
            # What the project needs is not taken out on a model's word alone.
            needed = wish == "uninstall" and any(each.need.evidence.file for each in self.facts.choices(word))
            sure = bool(cue.thing.name) and not needed and not cue.thing.shaky
            return replace(cue, act=Act.ADD if wish == "install" else Act.REMOVE), sure
        proposed = (cue.stated or bool(cue.thing.name)) and not self._holds(word) and (not wish or cue.stated)
        return replace(cue, act=Act.ADD if proposed else Act.MENTION), False

    def _holds(self, word: str) -> bool:
        wanted = names.request(word, ASKED).version
        return any(not wanted or wanted.allows(each.version) for each in self.facts.held(word))

    def _act(self, cue: Cue, change: Change, request: Request) -> None:
        thing, act = cue.thing, cue.act
        kept = [key(each.thing.name) for each in request.cues if each.act is Act.KEEP and each.thing.name]
        adding = act in (Act.ADD, Act.SWITCH)
        meant = self.context.resolve(thing, adding)
        if not meant.names and not thing.kind and thing.pointer in (Pointer.A_KIND, Pointer.THE_KIND):
            meant, change.sure = self._described(thing, adding), False
        if meant.unclear or not meant.names:
            if act is not Act.KEEP and not (self.long and not thing.kind):
                self._clarify(thing, meant.names, act)
            return
        for name in meant.names:
            if act is not Act.KEEP and key(name) in kept and not thing.version:
                continue
            word = self._versioned(name, thing, act)
            if word is not None and (change.sure or key(name) not in self._settled):
                self._overrule(word, act, change)
                self._do(cue, name, word, change, request.clause)

    def _do(self, cue: Cue, name: str, word: str, change: Change, clause: Clause) -> None:
        if cue.act is Act.KEEP:
            self._note("keep", [name])
            state = "stays in" if self._holds(word) else "stays out of"
            self.found.remarks.append(f"{word.replace('@', ' ')} {state} the shell.")
        elif cue.act is Act.REMOVE:
            self._remove(word, change)
        elif cue.act is Act.RESTORE:
            self._restore(name, change)
        else:
            change.add.append(word)
            change.remove = [each for each in change.remove if key(each) != key(word)]
            if cue.act is Act.SWITCH and not self.facts.held(word):
                self._displace(word, change, instead=bool(re.search(r"instead|meant|make", clause.shape)))
            self._note(LATEST if cue.thing.version == LATEST else "version" if "@" in word else "add", [name])

    def _described(self, thing: Thing, adding: bool) -> Referents:
        if not adding or thing.pointer is Pointer.THE_KIND:
            chosen = self.advisor.referent(
                thing.text, self.facts.attrs, summarizer.summary(self.turns, [], not self.long)
            )
            return Referents([chosen] if chosen else [])
        named = self.advisor.program(thing.text) or ""
        meant = list(vocabulary.meanings(named)) if names.ATTRIBUTE.fullmatch(named) else []
        return Referents(meant, unclear=len(meant) > 1)

    def _clarify(self, thing: Thing, options: Sequence[str], act: Act) -> None:
        if thing.kind and not options and act is Act.REMOVE:
            self.found.remarks.append(f"The shell has none of {', '.join(thing.kind)}.")
            return
        if not options and thing.pointer is Pointer.A_KIND and act is not Act.REMOVE:
            options = search.suggest(_PURPOSE.sub("", thing.text, count=1), 3)
        words = [replace(thing, name=name).word for name in options]
        question = f'Which package do you mean by "{thing.text}"?'
        self.found.clarifications.append(Clarification(question, words, "remove" if act is Act.REMOVE else "add"))

    def _versioned(self, name: str, thing: Thing, act: Act) -> str | None:
        """The word for `autodev add`, or None where the user must first say which version."""
        if thing.version != LATEST and act not in (Act.UPGRADE, Act.DOWNGRADE):
            bare = key(name) if thing.version and thing.pointer is not Pointer.NAME else name
            return replace(thing, name=bare).word
        lines, held = vocabulary.release_lines(name), self.facts.held(name)
        if thing.version == LATEST:
            return f"{key(name)}@{lines[-1]}" if len(lines) > 1 else name
        if not held:
            return name
        now, up = parse_version(held[0].version), act is Act.UPGRADE
        lines = [each for each in lines if (line := parse_version(each)) != now[: len(line)] and (line > now) == up]
        if not lines and not up and self.facts.planner.settings.older_releases:
            lines = vocabulary.older_lines(name, now)
        if len(lines) == 1:
            return f"{key(name)}@{lines[0]}"
        self._note("version", [name])
        if lines:
            question = f"The shell has {held[0].attr} {held[0].version}. Which version do you want?"
            self.found.clarifications.append(Clarification(question, [f"{key(name)}@{each}" for each in lines]))
        else:
            cure = " `nix flake update` brings the latest fixes." * up
            self.found.remarks.append(f"I know of no {'newer' if up else 'older'} line of {held[0].attr}.{cure}")
        return None

    def _overrule(self, word: str, act: Act, change: Change) -> None:
        """A later word on a package replaces an earlier one, but refusing one version leaves another standing."""
        if change.sure:
            self._settled.add(key(word))
        version = word.partition("@")[2] if act in (Act.REMOVE, Act.KEEP) else ""
        for earlier in self._about.pop(key(word), ()):
            gone = [each for each in earlier.add if key(each) == key(word) and version in ("", each.partition("@")[2])]
            earlier.add = [each for each in earlier.add if each not in gone]
            earlier.remove = [each for each in earlier.remove if key(each) != key(word)]
            if key(word) in map(key, earlier.add):
                self._about.setdefault(key(word), []).append(earlier)

    def _is_being_added(self, word: str) -> bool:
        return any(key(word) in map(key, earlier.add) for earlier in self._about.get(key(word), ()))

    def _displace(self, word: str, change: Change, instead: bool) -> None:
        """Takes out what a switch to `word` replaces, where that is clear."""
        talked = self.context.latest
        old = [each for each in talked if vocabulary.are_alike(each, word) or (instead and len(talked) == 1)]
        fresh = {key(each) for group in self.context.added()[:1] for each in group}
        old = [e for e in old if key(e) in fresh or self._is_being_added(e) or vocabulary.are_alike(e, word)]
        old = old or [each for each in vocabulary.rivals(word) if self.facts.held(each)]
        if len(old) == 1 and key(old[0]) != key(word):
            self._overrule(old[0], Act.REMOVE, change)
            change.remove += [old[0]] if self.facts.held(old[0]) else []

    def _remove(self, word: str, change: Change) -> None:
        self._note("remove", [word])
        if self._is_being_added(word) or key(word) in map(key, change.add):
            return
        unknown = not vocabulary.meanings(word.partition("@")[0]) and not self.long
        if self._holds(word) or unknown or ("@" not in word and any(c.need.required for c in self.facts.choices(word))):
            change.remove.append(word)
        else:
            self.found.remarks.append(f"{word.replace('@', ' ')} is not in the shell, and stays out.")

    def _restore(self, name: str, change: Change) -> None:
        self._note("", [name])
        for turn in Context(self.facts, self.turns).changes:
            came, went = ([each for each in attrs if key(each) == key(name)] for attrs in (turn.added, turn.removed))
            if came or went:
                change.add += [vocabulary.with_its_line(each) if came else each for each in went]
                change.remove += [] if went else came
                return
        self.found.remarks.append(f"This conversation has not changed {name}.")
