def initials(name : String) : String
  name.split.join(&.[0])
end
