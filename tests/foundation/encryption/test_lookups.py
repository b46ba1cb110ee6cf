import pytest
from django.apps import apps
from django.core.exceptions import FieldError
from django.db import models
from django.db.models import F, Max, Value
from django.db.models.functions import Length

from foundation.encryption.fields import sealed_fields
from foundation.spaces.models import SpaceRecord
from memory_core.search.models import Passage
from memory_core.threads.models import Message


@pytest.mark.parametrize(
    "query",
    [
        lambda rows: rows.filter(text="sushi"),
        lambda rows: rows.filter(text__in=["sushi"]),
        lambda rows: rows.filter(text__icontains="sushi"),
        lambda rows: rows.filter(thread__name__startswith="t"),
        lambda rows: rows.filter(thread__name__gt="a"),
        lambda rows: rows.filter(external_id=F("text")),
        lambda rows: rows.filter(metadata__dish="sushi"),
        lambda rows: rows.filter(metadata__has_key="dish"),
        lambda rows: rows.filter(metadata={}),
        lambda rows: rows.order_by("space__subject"),
        lambda rows: rows.values_list("text").order_by("text"),
        lambda rows: rows.values_list(Length("text")),
        lambda rows: rows.aggregate(Max("name")),
        lambda rows: rows.update(text=Value("sushi")),
        lambda rows: rows.update(text=F("scene")),
    ],
)
def test_a_query_that_would_be_wrong_on_ciphertext_is_refused_even_without_a_key(acme, query):
    with pytest.raises(FieldError, match="may be encrypted"):
        list(query(Message.objects))


def test_every_hash_of_the_search_index_and_every_binary_column_of_a_subject_is_sealed():
    assert {field.name for field in sealed_fields(Passage)} >= {
        "terms",
        "labels",
        "scene",
        "speaker",
        "wording",
    }
    for model in filter(lambda model: issubclass(model, SpaceRecord), apps.get_models()):
        binary = [field for field in model._meta.concrete_fields if isinstance(field, models.BinaryField)]
        assert set(binary) <= set(sealed_fields(model))
