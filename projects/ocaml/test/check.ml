let () = assert (Double.all [ 1; 21 ] = [ 2; 42 ])
