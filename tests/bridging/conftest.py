import pytest


@pytest.fixture
def texts():
    """Three about pets and three about cars. No two share a word."""
    return [
        "kitten purring",
        "puppy barking",
        "cat whiskers",
        "engine stalls",
        "worn brakes",
        "flat tyre",
    ]


@pytest.fixture
def background():
    return [
        "A kitten is a young cat, with whiskers, purring all day",
        "The puppy kept barking at the cat and the kitten",
        "When the engine stalls the brakes feel worn",
        "A flat tyre, worn brakes and an old engine",
    ]
