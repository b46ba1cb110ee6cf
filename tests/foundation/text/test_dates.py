from datetime import date

import pytest

from foundation.text.dates import Period, named_periods

TODAY = date(2026, 3, 10)
MAY_EIGHTH = Period(date(2023, 5, 8), date(2023, 5, 8))


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("on May 8, 2023", [MAY_EIGHTH]),
        ("the 8th of May 2023", [MAY_EIGHTH]),
        ("2023-05-08", [MAY_EIGHTH]),
        ("在2023年5月8日", [MAY_EIGHTH]),
        ("5月2日", [Period(date(2000, 5, 2), date(2000, 5, 2), yearly=True)]),
        ("February 2023", [Period(date(2023, 2, 1), date(2023, 2, 28))]),
        ("camping in June", [Period(date(2000, 6, 1), date(2000, 6, 30), yearly=True)]),
        ("in 2022", [Period(date(2022, 1, 1), date(2022, 12, 31))]),
        ("What did I say yesterday?", [Period(date(2026, 3, 9), date(2026, 3, 9))]),
        ("May I march on?", []),
        ("February 31, 2023 or 2023-13-01 or 0月", []),
        ("order 120234", []),
    ],
)
def test_a_query_names_the_periods_that_a_reader_would_see(text, periods):
    assert named_periods(text, TODAY) == periods
