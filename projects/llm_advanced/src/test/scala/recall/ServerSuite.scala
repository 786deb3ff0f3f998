package recall

import org.scalatest.funsuite.AnyFunSuite

class ServerSuite extends AnyFunSuite:
  test("the local server answers with the names of its models"):
    assert(Server.models().forall(_.contains(":")))
