name: initials
version: 0.1.0
crystal: ">= 1.6.0"
