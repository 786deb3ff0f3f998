(ns anagram)

(defn groups
  "The sets of words that are spelt with the same letters."
  [words]
  (->> words (group-by sort) vals (filter next) (map set) set))
