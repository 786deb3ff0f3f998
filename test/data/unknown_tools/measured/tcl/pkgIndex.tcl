package ifneeded slug 1.0 [list source [file join $dir slug.tcl]]
