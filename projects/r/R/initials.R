initials <- \(name) paste(substr(strsplit(name, " ")[[1]], 1, 1), collapse = "")
