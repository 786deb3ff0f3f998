# Roman numerals.
module Roman
  VALUES = { M: 1000, CM: 900, D: 500, CD: 400, C: 100, XC: 90, L: 50, XL: 40, X: 10, IX: 9, V: 5, IV: 4, I: 1 }.freeze

  def self.write(number)
    VALUES.map do |letters, value|
      count, number = number.divmod(value)
      letters.to_s * count
    end.join
  end
end
