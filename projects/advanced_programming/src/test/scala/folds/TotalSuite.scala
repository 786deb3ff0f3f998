package folds

import org.scalatest.funsuite.AnyFunSuite

class TotalSuite extends AnyFunSuite:
  test("numbers add up"):
    assert(total(List(1, 2, 3)) == 6)

  test("strings keep their order"):
    assert(total(List("a", "b")) == "ab")
