using Initials, Test

@test Initials.initials("dev shell") == "ds"
