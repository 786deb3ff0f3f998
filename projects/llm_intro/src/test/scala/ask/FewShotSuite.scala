package ask

import org.scalatest.funsuite.AnyFunSuite

class FewShotSuite extends AnyFunSuite:
  test("the question follows the examples"):
    assert(fewShot(List("a" -> "b"), "c") == "Q: a\nA: b\nQ: c\nA:")
