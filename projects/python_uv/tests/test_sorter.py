import unittest

from sorter import by_type


class ByType(unittest.TestCase):
    def test_content_decides(self):
        files = {"a.txt": b"%PDF-1.7\n", "b.pdf": b"plain words\n"}
        self.assertEqual(by_type(files), {"application/pdf": ["a.txt"], "text/plain": ["b.pdf"]})
