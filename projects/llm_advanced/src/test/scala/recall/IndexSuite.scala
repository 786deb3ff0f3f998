package recall

import org.scalatest.funsuite.AnyFunSuite

class IndexSuite extends AnyFunSuite:
  private def letters(text: String): Seq[Float] = ('a' to 'z').map(letter => text.count(_ == letter).toFloat)

  test("the note that shares most with the question is found"):
    assert(Index(List("apples", "zebra"), letters).nearest("apple") == "apples")
