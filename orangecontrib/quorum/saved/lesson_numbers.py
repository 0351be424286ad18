"""A Lesson Guide before settings version 3 named its next lesson by a number in a longer course."""

import re

_OLD_NUMBERS = {
    "khan-tumours": (1, 12, 13, 23),
    "overfitting": (11, 17),
    "fair-testing": (2, 3, 4),
    "choosing-genes": (5, 6, 7, 8),
    "luck": (19,),
    "pictures": (9, 10),
    "related-rows": (14, 15),
    "batches-and-cohorts": (18, 22),
    "late-columns-and-time": (20, 21),
    "find-the-leak-a": (25, 27),
    "find-the-leak-b": (28,),
    "find-the-leak-c": (26,),
    "find-the-leak-d": (24,),
    "find-the-leak-e": (29,),
    "your-own-study": (16,),
    "clinical-study": (30,),
}
_NAMES = {number: name for name, numbers in _OLD_NUMBERS.items() for number in numbers}
_NEXT = re.compile(r"^([ \t]*next\s*:\s*)(\d+)[ \t]*$", re.IGNORECASE | re.MULTILINE)


def with_next_lesson_named(text: str) -> str:
    """Its number gives way to the name of the lesson that now teaches the same."""
    return _NEXT.sub(lambda line: line[1] + _NAMES.get(int(line[2]), line[2]), text)
