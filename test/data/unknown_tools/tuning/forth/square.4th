: square ( n -- n*n ) dup * ;
