"""Small pieces of text for a person."""


def printable(text: object) -> str:
    """Spells out line breaks and control codes, which a terminal would act on."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in str(text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
