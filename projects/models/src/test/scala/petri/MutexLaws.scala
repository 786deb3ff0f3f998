package petri

import org.scalacheck.Prop.forAll
import org.scalacheck.{Gen, Properties}

object MutexLaws extends Properties("mutex"):
  property("at most one worker is busy") = forAll(Gen.choose(0, 20)) { count =>
    mutex.reachable(Set(workers(count))).forall(marking => marking("busy") <= 1)
  }
