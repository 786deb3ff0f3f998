source("R/initials.R")
stopifnot(initials("dev shell") == "ds")
