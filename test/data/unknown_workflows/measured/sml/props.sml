val 1 = top [1]
