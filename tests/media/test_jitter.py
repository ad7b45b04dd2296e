import random

import numpy as np
import pytest

from haanji.media.jitter import MAX_PACKETS, JitterBuffer
from tests.media.rig import rms, sine


def play(arrivals, ticks, size=160, base=1):
    """`arrivals` maps each packet's number to its tick. Returns the packet heard at each tick, if any."""
    buffer, heard = JitterBuffer(), []
    for tick in range(ticks):
        for number in (number for number, at in arrivals.items() if at == tick):
            buffer.push(number * size, np.full(size, base + number, np.int16))
        concealed = buffer.concealed
        frame = buffer.pull()
        heard.append(None if frame is None or buffer.concealed > concealed else int(frame[0]) - base)
    return heard


def test_a_clean_line_has_no_delay():
    assert play({n: n for n in range(200)}, 200) == list(range(200))


def test_a_lost_packet_costs_no_delay():
    heard = play({n: n for n in range(10) if n not in (3, 6, 7)}, 10)
    assert heard == [0, 1, 2, None, 4, 5, None, None, 8, 9]


def test_a_late_packet_is_still_played():
    assert play({0: 0, 1: 1, 2: 4, 3: 4, 4: 4, 5: 5}, 8) == [0, 1, None, None, 2, 3, 4, 5]


def test_swapped_packets_are_put_in_order():
    assert play({0: 0, 2: 1, 1: 2, 3: 3}, 5) == [0, None, 1, 2, 3]


def test_delay_is_given_back_after_a_spike():
    heard = play({n: max(n, 15) if n >= 10 else n for n in range(200)}, 200)
    assert heard[20] == 15 and heard[199] == 199


def test_speech_is_not_dropped_in_a_hurry_to_shrink():
    heard = play({n: max(n, 15) if n >= 10 else n for n in range(600)}, 600, base=5000)
    assert heard[15:140] == list(range(10, 135))
    assert heard[599] == 599


def test_it_grows_to_fit_a_jittery_line():
    rng = random.Random(3)
    heard = play({n: n + rng.randrange(4) for n in range(500)}, 500)
    played = [number for number in heard if number is not None]
    assert played == sorted(played) and len(set(played)) > 485


def test_a_talkspurt_after_suppressed_silence_plays_at_once():
    assert play({0: 0, 1: 1, 100: 100, 101: 101}, 102)[100:] == [100, 101]


def test_a_jump_in_timestamps_is_not_waited_out():
    assert play({0: 0, 1: 1, 9000: 2}, 3) == [0, 1, 9000]


@pytest.mark.parametrize("size", [80, 240, 320, 480])
def test_other_packet_times_come_out_whole(size):
    buffer, tone, frames = JitterBuffer(), sine(440, 6000), []
    starts = list(range(0, len(tone), size))
    for tick in range(1, 305):
        while starts and starts[0] + size <= tick * 160:
            buffer.push(starts[0], tone[starts[0] : starts.pop(0) + size])
        concealed, frame = buffer.concealed, buffer.pull()
        if frame is not None and buffer.concealed == concealed:
            frames.append(frame)
    assert np.array_equal(np.concatenate(frames), tone)


def test_concealment_continues_the_pitch_then_falls_silent():
    buffer, tone = JitterBuffer(), sine(125, 40)
    buffer.push(0, tone[:160])
    buffer.pull()
    frames = [buffer.pull() for _ in range(4)]
    assert rms(frames[0] - tone[160:]) < rms(tone) / 4
    assert rms(frames[2]) < rms(frames[0]) / 3 and frames[3] is None


def test_a_flood_is_bounded_and_counted():
    buffer = JitterBuffer()
    for number in range(3 * MAX_PACKETS):
        buffer.push(number * 160, sine(440, 20))
    assert buffer.delay_ms <= MAX_PACKETS * 20 and buffer.overflowed == 2 * MAX_PACKETS
