package folds

trait Monoid[A]:
  def empty: A
  def combine(left: A, right: A): A

object Monoid:
  given Monoid[Int] with
    def empty = 0
    def combine(left: Int, right: Int) = left + right

  given Monoid[String] with
    def empty = ""
    def combine(left: String, right: String) = left + right

def total[A](items: List[A])(using monoid: Monoid[A]): A =
  items.foldLeft(monoid.empty)(monoid.combine)
