import re
from collections.abc import Sequence
from functools import reduce
from operator import or_

from django.db.models import Q

from foundation.spaces.models import Space, SpaceRecord
from foundation.text.quoting import GAP


def forget_copies(
    model: type[SpaceRecord], columns: Sequence[str], space: Space, sentences: Sequence[str]
) -> None:
    """Marks a gap wherever these columns repeat a forgotten sentence, in any letter case."""
    wanted = sorted(
        {words for each in sentences if (words := each.strip().rstrip(".!?。！？"))}, key=len, reverse=True
    )
    if not wanted:
        return
    copies = re.compile(rf"(?<![a-z0-9])(?:{'|'.join(map(re.escape, wanted))})(?![a-z0-9])", re.IGNORECASE)
    holding = reduce(or_, (Q(**{f"{column}__icontains": words}) for column in columns for words in wanted))
    rows = model.objects.filter(space=space)
    for row in rows.filter(holding).values("id", *columns):
        rows.filter(id=row["id"]).update(**{column: copies.sub(GAP, row[column]) for column in columns})
