package aggregate

import org.scalatest.funsuite.AnyFunSuite

class RoundsSuite extends AnyFunSuite:
  test("state is carried from one round to the next"):
    assert(alone(1) == 1)
    assert(alone(5) == 5)
