"""`autodev chat`: changing and questioning the shell in plain words. `conversation.Conversation` is the way in."""
