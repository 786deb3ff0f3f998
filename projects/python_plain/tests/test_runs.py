import unittest

from runs import decode, encode


class Runs(unittest.TestCase):
    def test_encode(self):
        self.assertEqual(encode("aaab"), [("a", 3), ("b", 1)])

    def test_round_trip(self):
        self.assertEqual(decode(encode("bookkeeper")), "bookkeeper")
