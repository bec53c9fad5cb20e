import pickle
from threading import Thread

import pytest

from wenmai.runtime.pipes import ClosedPipeError, new_pipe, pickled, read_value, write_message


def test_a_message_that_does_not_unpickle_leaves_the_next_one_whole():
    reading, writing = new_pipe()
    value = [bytes(3_000_000), "苹果" * 50_000]

    def write():
        with writing:
            write_message(writing, [b"\xff", bytes(500_000)])
            write_message(writing, pickled(value, is_fork=False))

    with reading:
        (writer := Thread(target=write)).start()
        with pytest.raises(pickle.UnpicklingError):
            read_value(reading)
        assert read_value(reading) == value
        writer.join()


@pytest.mark.parametrize("kept", [0, 3, 8, 20, 500])
def test_a_message_that_is_cut_short_shows_that_the_pipe_closed(kept):
    reading, writing = new_pipe()
    data = pickle.dumps(bytes(1000))
    with writing:
        writing.write((len(data).to_bytes(8) + data)[:kept])
    with reading, pytest.raises(ClosedPipeError):
        read_value(reading)
