"""What a model is told, within its token budget."""
