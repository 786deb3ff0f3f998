"""`autodev prompt`: what a model would be sent."""

from dataclasses import asdict
from pathlib import Path

from autodev.cli import common as cli
from autodev.commands.request import Request, for_new_flake
from autodev.core.message import Message
from autodev.llm.calls import size
from autodev.prompt.template import GROUNDED

USUAL_CONTEXT = 8192


def command(
    folder: cli.Folder = Path(),
    in_folder: cli.InFolder = Path(),
    prompt: cli.Prompt = None,
    depth: cli.Depth = None,
    context: cli.Context = None,
    model: cli.Models = None,
    exclude: cli.Exclude = None,
    verify: cli.Verify = None,
    as_json: cli.Json = False,
    quiet: cli.Quiet = False,
) -> None:
    """Print the first prompt that `generate` would send, and send nothing.

    A prompt file is fitted to --context, or to the window of --model, or else to 8192 tokens.
    """
    folder = cli.project(folder, in_folder)
    with cli.Terminal(quiet) as terminal:
        flags = {"prompt": prompt, "depth": depth, "context": context, "exclude": exclude, "verify": verify}
        request = cli.make_request(folder, terminal, models=model, **flags)
        messages = _messages(request, ask_server=bool(model))
        terminal.note(f"About {size(messages)} tokens.")
    if as_json:
        cli.say_json({"ok": True, "messages": [asdict(message) for message in messages], "tokens": size(messages)})
    elif len(messages) == 1:
        cli.say(messages[0].content)
    else:
        cli.say("\n\n".join(f"[{message.role}]\n{message.content}" for message in messages))


def _messages(request: Request, ask_server: bool) -> list[Message]:
    settings = request.settings
    if settings.prompt == GROUNDED:
        from autodev.prompt.digest import digest
        from autodev.prompt.grounded import messages

        return messages(digest(request.project, for_new_flake(request)[0].plan))
    from autodev.core.progress import Progress
    from autodev.llm.connect import connect
    from autodev.prompt.builder import build

    window = connect(settings.models[0], settings, Progress()).context if ask_server else settings.context
    return [
        Message(
            "user", build(request.project, settings.prompt, window or USUAL_CONTEXT, settings.depth, request.progress)
        )
    ]
