(ns anagram-test
  (:require [anagram]
            [clojure.test :refer [deftest is]]))

(deftest finds-groups
  (is (= #{#{"flake" "fleak"}} (anagram/groups ["flake" "shell" "fleak"]))))
