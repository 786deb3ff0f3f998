(assert (equal (flatten:flatten '(1 (2 (3)))) '(1 2 3)))
