"""Needs to a shell: attributes, versions, systems and environment."""
