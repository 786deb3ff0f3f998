module InitialsTest exposing (suite)

import Expect
import Initials exposing (initials)
import Test exposing (Test, test)


suite : Test
suite =
    test "takes each first letter" (\_ -> Expect.equal "ds" (initials "dev shell"))
