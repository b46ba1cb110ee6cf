from memory_core.documents.library import put_document
from memwarden.site.demo.cast import Demo

RETURNS = """# Returns and delivery

## Returns
Unopened bags can be returned within {days} days for a full refund.
Opened bags are replaced if the roast is faulty.

## Delivery
We roast on Mondays and Thursdays and ship the next morning. Delivery is free above 400 kroner.
"""

BREWING = """<h1>Brewing guide</h1>
<h2>Latte</h2><p>Use 18 grams of the Harbour blend for a double shot. Steam oat milk to 60 degrees.</p>
<h2>Sencha</h2><p>Steep 4 grams of green tea in water at 70 degrees for one minute.</p>
"""


def play(demo: Demo) -> None:
    luna = demo.support.agent
    for days in (14, 30):
        content = RETURNS.format(days=days)
        put_document(
            demo.admin, luna.team, source="returns.md", title="Returns and delivery", content=content
        )
    put_document(demo.admin, luna, source="brewing.html", title="Brewing guide", content=BREWING)
