(load "../queue.lisp")
(assert (= 1 (front (list 1))))
