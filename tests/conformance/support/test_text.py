import pytest

from pipeprof_conformance.support.text import quoted_apart, seconds


@pytest.mark.parametrize(
    ("nanoseconds", "text"),
    [(999.7e6, "1 s"), (999.4e6, "999 ms"), (12.54e6, "12.5 ms"), (3e9, "3 s"), (3e12, "3,000 s")],
)
def test_a_duration_has_no_exponent(nanoseconds, text):
    assert seconds(nanoseconds) == text


def test_two_long_texts_are_shown_where_they_differ():
    one, other = quoted_apart("x" * 500 + "left", "x" * 500 + "right")
    assert (one, other) == ("...'" + "x" * 20 + "left'", "...'" + "x" * 20 + "right'")
    assert quoted_apart("left", "right") == ("'left'", "'right'")
