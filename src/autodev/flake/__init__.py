"""Shells to Nix text, and reading and editing existing flakes."""
