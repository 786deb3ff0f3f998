(use ../clamp)
(assert (= 3 (clamp 0 3 9)))
