FACT = "fact"
PREFERENCE = "preference"
EPISODE = "episode"
