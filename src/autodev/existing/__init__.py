"""Checking, repairing and changing the flake that a project already has."""
