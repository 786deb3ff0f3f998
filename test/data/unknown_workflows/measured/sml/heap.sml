fun top (x :: _) = x
