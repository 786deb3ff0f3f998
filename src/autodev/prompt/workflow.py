"""The question of which of the commands in a project's docs are its workflow. The model can only label them."""

from collections.abc import Sequence

from autodev.core.message import Message, Schema
from autodev.core.step import Phase
from autodev.detect.sources.docs import DEVELOPING, ELSEWHERE, SETTING_UP
from autodev.detect.workflow.quoted import Quote
from autodev.prompt.questions import choice, closed, few_shot
from autodev.prompt.tables import table
from autodev.prompt.tree import shown
from autodev.system.secrets import redact

MAX_QUOTES = 12
LEAD_CHARS = 70
USES = {**{str(phase): phase for phase in Phase}, **dict.fromkeys(("example", "cleanup", "other"))}


def likeliest(quotes: Sequence[Quote]) -> list[Quote]:
    """As many as are shown, in their order. A command with a secret in it is never one of them."""

    def score(quote: Quote) -> int:
        about = f"{quote.evidence.file} {quote.heading} {quote.lead} {quote.command}"
        return 2 * bool(DEVELOPING.search(about)) + bool(SETTING_UP.search(about)) - 2 * bool(ELSEWHERE.search(about))

    plain = [quote for quote in quotes if redact(quote.command) == quote.command]
    best = sorted(plain, key=score, reverse=True)[:MAX_QUOTES]
    return [quote for quote in plain if quote in best]


def label(quote: Quote) -> str:
    return f"{quote.command} (in {shown(quote.folder)})" if quote.folder else quote.command


def messages(quotes: Sequence[Quote]) -> list[Message]:
    lines = []
    for quote in quotes:
        said = shown(redact(quote.lead)[-LEAD_CHARS:])
        lines.append(" ".join(filter(None, [f"- [{shown(redact(quote.heading)[:40])}]", said, f"`{label(quote)}`"])))
    examples = [(each["asked"], each["said"]) for each in table("workflow")["examples"]]
    return few_shot(table("workflow")["instructions"], examples, "\n".join(lines))


def schema(quotes: Sequence[Quote]) -> Schema:
    return closed({label(quote): choice(list(USES)) for quote in quotes})
