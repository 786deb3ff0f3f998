module Pairs

import Data.Vect

twice : Vect n a -> Vect (n + n) a
twice xs = xs ++ xs

twiceOne : Pairs.twice [Z] = [Z, Z]
twiceOne = Refl
