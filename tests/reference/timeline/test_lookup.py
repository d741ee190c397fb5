"""The joins agree with a dictionary, whether they search or use a table."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeprof_ref.timeline import GuidSet, _search, distinct, is_in, look_up, repeated, rows_in
from tests.strategies import u64

counted = st.integers(5, 40)
hashed = st.integers(2**63, 2**63 + 6) | st.sampled_from([2**63 + 2**16, 2**64 - 1])
high = st.integers(2**63 - 9, 2**63 + 2)
columns = st.sampled_from([counted, counted | hashed, counted | u64, hashed, high]).flatmap(
    lambda guids: st.lists(guids, max_size=30) | st.lists(guids, max_size=30).map(sorted)
)


def narrowest(guids):
    return np.array(guids, np.uint32 if max(guids, default=0) < 2**32 else np.uint64)


@pytest.mark.parametrize("table_from", [0, 1000])
@settings(max_examples=120)
@given(columns, columns)
def test_joins(table_from, guids, keys):
    rows = [keys.index(guid) if guid in keys else -1 for guid in guids]
    left, right = narrowest(guids), narrowest(keys)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_search, "_TABLE_FROM", table_from)
        patch.setattr(_search, "_BLOCK", 7)
        assert rows_in(left, right).tolist() == rows
        assert is_in(left, right).tolist() == [row >= 0 for row in rows]
        both = GuidSet(left, right)
        assert (len(both), both.holds(right).all()) == (len({*guids, *keys}), True)
        twice = {each for each in guids + keys if (guids + keys).count(each) > 1}
        assert repeated(left, right).tolist() == sorted(twice)
        assert rows_in(right, right).tolist() == [keys.index(each) for each in keys]
        values, found = look_up(left, right, np.arange(len(keys)))
    assert np.where(found, values, -1).tolist() == rows
    assert distinct(left).tolist() == sorted(set(guids))


def test_a_join_of_guids_that_count_up_is_cut_into_small_pieces():
    keys = np.arange(0, 3_000_000, 3, dtype=np.uint32)
    pieces = _search.pieces(keys[::2] + 1, keys)
    assert max(near.stop - near.start for _, near in pieces) < len(keys) / 20


def test_a_stray_guid_leaves_the_others_their_table():
    numbers = _search.GuidRange.spanned_by([np.array([*range(5000), 2**40, 2**63], np.uint64)], 0)
    assert (numbers.count, numbers.left_out[0].tolist()) == (5000, [5000, 5001])
