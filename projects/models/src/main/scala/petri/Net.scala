package petri

type Marking = Map[String, Int]

final case class Transition(takes: Set[String], gives: Set[String]):
  def fire(marking: Marking): Option[Marking] =
    Option.when(takes.forall(marking.getOrElse(_, 0) > 0))(moved(moved(marking, takes, -1), gives, 1))

  private def moved(marking: Marking, places: Set[String], by: Int): Marking =
    marking ++ places.map(place => place -> (marking.getOrElse(place, 0) + by))

final case class Net(transitions: Transition*):
  @annotation.tailrec
  def reachable(known: Set[Marking]): Set[Marking] =
    val more = known ++ known.flatMap(marking => transitions.flatMap(_.fire(marking)))
    if more == known then known else reachable(more)

val mutex = Net(
  Transition(Set("idle", "lock"), Set("busy")),
  Transition(Set("busy"), Set("idle", "lock"))
)

def workers(count: Int): Marking = Map("idle" -> count, "lock" -> 1, "busy" -> 0)
