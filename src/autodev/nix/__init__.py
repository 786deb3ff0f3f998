"""The only code that runs Nix."""
