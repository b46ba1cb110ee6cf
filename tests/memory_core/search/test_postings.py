from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.search.analysis import hash_terms
from memory_core.search.postings import Postings

TEXTS = st.lists(st.lists(st.sampled_from("abcdef"), max_size=8), min_size=1, max_size=30)


@settings(derandomize=True, max_examples=50, database=None, deadline=None)
@given(st.lists(TEXTS, max_size=8))
def test_every_occurrence_is_found_however_the_rows_arrived(batches):
    postings, rows = Postings(), []
    for batch in batches:
        postings = postings.adding(len(rows), [hash_terms(terms) for terms in batch])
        rows += batch
    found = postings.find(hash_terms("ace"))
    expected = Counter((term, row) for row, terms in enumerate(rows) for term in terms if term in "ace")
    assert {("ace"[term], row): times for term, row, times in zip(*found, strict=True)} == expected
