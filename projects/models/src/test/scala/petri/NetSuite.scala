package petri

import org.scalatest.funsuite.AnyFunSuite

class NetSuite extends AnyFunSuite:
  test("a lock is either free or held"):
    assert(mutex.reachable(Set(workers(2))).size == 2)
