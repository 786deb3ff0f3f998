include square.4th
: check 7 square 49 <> abort" wrong square" ;
check bye
