import gc
import weakref

import numpy as np
import pytest

from mlstrat.caching import cached


class Owner:
    def __init__(self):
        self.calls = 0

    @cached(most=2)
    def doubled(self, values):
        self.calls += 1
        return np.array(values) * 2


def test_an_array_counts_by_identity_and_a_plain_value_by_equality():
    owner, first, equal = Owner(), np.arange(3), np.arange(3)
    assert owner.doubled(first) is owner.doubled(first)
    assert owner.doubled(equal) is not owner.doubled(first)
    assert owner.doubled((1, 2)) is owner.doubled((1.0, 2.0))


def test_a_new_array_never_gets_the_result_of_one_that_is_gone():
    owner = Owner()
    assert [owner.doubled(np.full(1, n))[0] for n in range(50)] == list(range(0, 100, 2))


def test_the_result_used_longest_ago_goes_first():
    owner = Owner()
    for value in (1, 2, 1, 3, 1):
        owner.doubled(value)
    assert owner.calls == 3
    owner.doubled(2)
    assert owner.calls == 4


def test_a_shared_result_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        Owner().doubled((1, 2))[0] = 5


def test_results_go_with_their_owner():
    owner = Owner()
    result = weakref.ref(owner.doubled((1, 2)))
    assert result() is not None
    del owner
    gc.collect()
    assert result() is None
