rockspec_format = "3.0"
package = "initials"
version = "dev-1"
source = { url = "." }
dependencies = { "lua >= 5.1" }
test_dependencies = { "busted" }
build = { type = "builtin", modules = { initials = "initials.lua" } }
