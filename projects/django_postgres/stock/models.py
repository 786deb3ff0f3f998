from django.db import models


class Item(models.Model):
    name = models.CharField(max_length=80, unique=True)


def search(words):
    """The items whose names are close to these words, however they are misspelt."""
    return Item.objects.filter(name__trigram_similar=words).order_by("name")
