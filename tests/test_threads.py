"""Work that is shared among threads gives what `map` gives."""

import itertools
import time

import pytest

from reportgen.threads import THREADS, in_threads


def test_results_keep_their_order_even_within_other_shared_work():
    def slow_first(number):
        time.sleep(0.02 * (number == 0))
        return list(in_threads(str, range(number)))

    assert list(in_threads(slow_first, range(5))) == [list("01234"[:n]) for n in range(5)]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda number: 1 / number, [2, 1, 0, 3]))


def test_only_a_few_items_are_taken_in_advance():
    endless = itertools.count()
    assert next(in_threads(str, endless, ahead=2)) == "0"
    assert next(endless) <= 2 * THREADS + 1
