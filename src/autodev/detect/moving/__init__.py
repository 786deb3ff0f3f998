"""Reading what the files of other tools put into a shell, so that a flake can take their place."""
