source initials.tcl
exit [expr {[initials {a b}] ne "ab"}]
