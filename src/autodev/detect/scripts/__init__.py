"""Following shell text through scripts, Makefiles and task runners to the programs that it calls."""
