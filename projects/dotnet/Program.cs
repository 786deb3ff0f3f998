static string Initials(string name) => string.Concat(name.Split(' ').Select(word => word[0]));

return Initials("dev shell") == "ds" ? 0 : 1;
