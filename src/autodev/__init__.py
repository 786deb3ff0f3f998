"""Write a checked Nix flake for a project."""

__version__ = "0.1.0"
