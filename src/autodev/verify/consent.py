"""The user's consent. Each thing is asked about once."""

from collections.abc import Callable
from dataclasses import dataclass, field

from autodev.core.notice import Notice, wording
from autodev.core.packages import Refusal
from autodev.core.progress import Progress
from autodev.core.settings import Settings


@dataclass(frozen=True)
class Consent:
    """A copy that is made with `replace` shares the answers."""

    settings: Settings
    progress: Progress
    may_ask: bool = True
    granted: Callable[[Refusal, str], bool] = lambda kind, name: False  # what the user's own flake allows already
    answers: dict[tuple[str, str], bool] = field(default_factory=dict)

    def to_package(self, kind: Refusal, name: str, version: str = "") -> bool:
        """Whether an unfree or insecure package may be used. An answer holds for all of its versions."""
        flag = self.settings.allow_unfree if kind == "unfree" else self.settings.allow_insecure
        question = Notice("repair.ask-package", package=f"{name} {version}".strip(), kind=kind)
        if kind == "unfree" and f"licence-{name}" in wording("platforms"):
            question = Notice(f"platforms.licence-{name}")
        return flag or self.granted(kind, name) or self._ask((kind, name), question)

    def to_run(self, code: str, shown: Notice) -> bool:
        """Whether this code may run as the user. They see it once, also under `--yes`."""
        key = "code", code
        if key not in self.answers:
            self.progress.alert(str(shown))
            if self.settings.yes:
                self.answers[key] = True
        return self._ask(key, Notice("repair.ask-code"))

    def _ask(self, key: tuple[str, str], question: Notice) -> bool:
        if key not in self.answers and self.may_ask:
            self.answers[key] = self.progress.confirm(str(question))
        return self.answers.get(key, False)
