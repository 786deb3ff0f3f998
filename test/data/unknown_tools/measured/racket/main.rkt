#lang racket
(provide encode)

(define (encode items)
  (if (null? items)
      '()
      (let-values ([(run rest) (splitf-at items (curry equal? (car items)))])
        (cons (cons (car items) (length run)) (encode rest)))))

(module+ test
  (require rackunit)
  (check-equal? (encode '(a a b)) '((a . 2) (b . 1))))
