#lang info
(define collection "run-length")
(define deps '("base" "rackunit-lib"))
