"""A bounded, read-only, tolerant view of a folder."""
