package provide slug 1.0

proc slug {title} {
    string trim [regsub -all {[^a-z0-9]+} [string tolower $title] -] -
}
