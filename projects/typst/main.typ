#let initials(name) = name.split().map(word => word.first()).join()
#assert.eq(initials("dev shell"), "ds")

= Initials
A dev shell is a #initials("dev shell").
