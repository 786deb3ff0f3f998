package aggregate

import it.unibo.scafi.incarnations.BasicAbstractIncarnation

object Incarnation extends BasicAbstractIncarnation

import Incarnation.*

/** Every device counts the rounds that it has run. */
class Rounds extends AggregateProgram:
  override def main(): Int = rep(0)(_ + 1)

/** What a device with no neighbours holds after some rounds. */
def alone(rounds: Int): Int =
  val program = Rounds()
  val last = (1 to rounds).foldLeft(Map.empty[ID, EXPORT]): (exports, _) =>
    Map(0 -> program.round(factory.context(0, exports, Map.empty, Map.empty)))
  last(0).root[Int]()
