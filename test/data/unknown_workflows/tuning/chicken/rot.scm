(define (rot n) (modulo (+ n 13) 26))
