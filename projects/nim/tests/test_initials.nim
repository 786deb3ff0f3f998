import ../initials

doAssert initialsOf("dev shell") == "ds"
