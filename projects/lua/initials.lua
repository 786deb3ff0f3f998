return function(name)
  return (name:gsub("(%S)%S*%s*", "%1"))
end
