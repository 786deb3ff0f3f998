"""One module for each source of evidence that any project may have: CI, task runners, docs and so on."""
