"""How long the vendors' doubles take."""

import math
import random
from dataclasses import dataclass

_Z99 = 2.326
_chance = random.Random(1)


@dataclass(frozen=True)
class Delay:
    """A log-normal delay, or a fixed one if it has no `p99_s`."""

    median_s: float
    p99_s: float | None = None

    def draw(self):
        spread = math.log(self.p99_s / self.median_s) / _Z99 if self.p99_s else 0
        return _chance.lognormvariate(math.log(self.median_s), spread)


@dataclass(frozen=True)
class Delays:
    transcript: Delay
    first_token: Delay
    first_audio: Delay

    @property
    def total_ms(self):
        return round(1000 * sum(delay.median_s for delay in vars(self).values()))


STEADY, UNEVEN = "steady", "uneven"
DELAYS = {
    STEADY: Delays(Delay(0.1), Delay(0.4), Delay(0.15)),
    UNEVEN: Delays(Delay(0.3, 1.0), Delay(0.4, 0.9), Delay(0.15, 0.35)),
}
VENDORS_MS = DELAYS[STEADY].total_ms
WORD_S = 0.02
