package folds

import org.scalacheck.Prop.forAll
import org.scalacheck.Properties

object TotalLaws extends Properties("total"):
  property("splits anywhere") = forAll { (front: List[Int], back: List[Int]) =>
    total(front ++ back) == total(front) + total(back)
  }
