proc initials {name} { join [lmap word $name { string index $word 0 }] "" }
if {$argv0 eq [info script]} { puts [initials $argv] }
