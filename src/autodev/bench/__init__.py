"""The model benchmark: models, prompts and projects, judged against each project's own key."""
