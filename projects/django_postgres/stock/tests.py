from django.test import TestCase

from stock.models import Item, search


class Search(TestCase):
    def test_forgives_a_misspelling(self):
        Item.objects.bulk_create([Item(name="screwdriver"), Item(name="hammer")])
        self.assertEqual([item.name for item in search("scredriver")], ["screwdriver"])
