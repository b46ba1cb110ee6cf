from hashlib import blake2b


def hashed_number(text: str, *, size: int = 8) -> int:
    """Signed, so that it fits an integer column of `size` bytes."""
    return int.from_bytes(blake2b(text.encode(), digest_size=size).digest(), signed=True)
