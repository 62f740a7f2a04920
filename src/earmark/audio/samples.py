"""The form in which all stages take sound."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

RATE = 16_000

Samples: TypeAlias = NDArray[np.float32]
"""Mono sound at `RATE`, with full scale at 1."""
