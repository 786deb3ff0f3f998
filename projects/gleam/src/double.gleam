pub fn of(number: Int) -> Int {
  number * 2
}
