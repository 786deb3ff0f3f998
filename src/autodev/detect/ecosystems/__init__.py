"""One module for each ecosystem. Each has a `detect(project)` and is found by its presence here."""
