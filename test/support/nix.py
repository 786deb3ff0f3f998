"""Real Nix and the stand-in nixpkgs."""
