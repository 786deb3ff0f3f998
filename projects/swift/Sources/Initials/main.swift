func initials(_ name: String) -> String {
    String(name.split(separator: " ").compactMap(\.first))
}

precondition(initials("dev shell") == "ds")
