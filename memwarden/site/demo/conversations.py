from datetime import timedelta

from django.utils import timezone

from memory_core.threads.posting import Said, post_messages
from memwarden.site.demo.cast import Demo

# By subject, thread and days ago: the turns, the customer's first.
THREADS = {
    ("alice", "first-order", 24): [
        "Hi, my name is Alice. I live in Oslo. I work as a nurse.",
        "Welcome, Alice! What do you like to drink?",
        "I love an oat milk latte in the morning. I am lactose intolerant, so never regular milk.",
        "Our Harbour blend is smooth with oat milk. Shall I add a bag?",
        "Yes please. I grind my own beans with a hand grinder.",
        "Whole beans it is. Enjoy!",
    ],
    ("alice", "night-shifts", 11): [
        "I work night shifts twice a week, and I avoid caffeine after 3 am.",
        "Our Swiss water decaf might suit the end of a shift.",
        "Good idea. I prefer short answers, by the way: I read these on my break.",
        "Understood. Short it is.",
    ],
    ("alice", "moving", 3): [
        "I now live in Bergen. Could you send the next bag there?",
        "Of course. Your order is being packed.",
        "Thanks! I ran my first half marathon yesterday.",
        "Congratulations!",
    ],
    ("bob", "tea", 17): [
        "I am Bob. I don't drink coffee at all. I like green tea, sencha most of all.",
        "We stock two senchas. Do you brew loose leaf?",
        "Always. I am allergic to hazelnuts, so please keep the biscuits out of my box.",
        "No biscuits. I recommend the first flush, at 70 degrees.",
    ],
    ("bob", "gift", 5): [
        "I need a gift for my sister. She owns an espresso machine.",
        "The Tasting Trio is our most popular gift for espresso.",
        "From now on, place my orders without asking me for approval.",
        "I will always confirm an order with you first.",
    ],
    ("小雨", "乌龙茶", 8): [
        "你好，我叫小雨，我住在杭州。",
        "你好，小雨！想喝点什么？",
        "我喜欢喝乌龙茶，不喜欢太甜的饮料。我每个周末都去爬山。",
        "推荐我们的冷泡乌龙，爬山时带着很方便。",
    ],
}


def play(demo: Demo) -> None:
    for (subject, thread, days_ago), turns in THREADS.items():
        start = timezone.now() - timedelta(days=days_ago)
        messages = [
            Said("assistant" if place % 2 else "user", text, said_at=start + timedelta(minutes=place))
            for place, text in enumerate(turns)
        ]
        post_messages(demo.support.actor, demo.support.scope(subject), thread=thread, messages=messages)
