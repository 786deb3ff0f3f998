"""Files to needs. Knows no nixpkgs attribute."""
