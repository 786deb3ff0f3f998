"""From a failing flake to a working one."""
