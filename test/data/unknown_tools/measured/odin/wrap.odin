package wrap

import "core:testing"

wrap :: proc(degrees: int) -> int {
	return degrees %% 360
}

@(test)
negative_angles :: proc(t: ^testing.T) {
	testing.expect_value(t, wrap(-90), 270)
}
