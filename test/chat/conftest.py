import pytest

from autodev.chat.conversation import Conversation
from support import dialogues


@pytest.fixture
def root(tmp_path):
    """A flake of a person's own, with python313, git, curl, postgresql and sqlite."""
    return dialogues.lay_out("python", tmp_path / "project")


@pytest.fixture
def say(root):
    """One message in a new Conversation, with --yes and without Nix unless told otherwise."""
    return lambda text, **flags: Conversation(root, **{"yes": True, "verify": "none", **flags}).send(text)
