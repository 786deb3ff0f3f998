val sum = foldl op+ 0
val () = if sum [1, 2, 3] = 6 then () else raise Fail "wrong sum"
