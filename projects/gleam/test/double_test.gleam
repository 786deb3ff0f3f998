import double

pub fn main() {
  let assert 42 = double.of(21)
}
