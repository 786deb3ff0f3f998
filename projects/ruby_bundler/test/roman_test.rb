require "minitest/autorun"
require "roman"

class RomanTest < Minitest::Test
  def test_subtractive_pairs
    assert_equal "MCMXCIV", Roman.write(1994)
  end
end
