"""What the Gymnasium environments have in common."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clatter.errors import InputError


def checked_render_mode(render_mode: str | None) -> str | None:
    """Raises InputError for one that is not offered."""
    if render_mode not in (None, "rgb_array"):
        raise InputError(f'render_mode: {render_mode!r} is not known; use "rgb_array"')
    return render_mode


def randoms_for(num_envs: int) -> list[np.random.Generator]:
    """One for each of a vector's environments. Raises InputError if there would be none."""
    if num_envs < 1:
        raise InputError(f"num_envs: {num_envs} is too few; give at least 1")
    return np.random.default_rng().spawn(num_envs)


def seeds_for(seed: int | Sequence[int | None] | None, count: int) -> list[int | None]:
    """One for each of a vector's environments."""
    if seed is None:
        return [None] * count
    if isinstance(seed, np.integer):
        seed = int(seed)  # or the sums below could overflow
    given = list(seed) if isinstance(seed, Iterable) else [seed + k for k in range(count)]
    if len(given) != count or not all(one is None or (isinstance(one, int | np.integer) and one >= 0) for one in given):
        raise InputError(
            f"seed: {seed!r} will not do; give a whole number from 0, or one for each of the {count} games"
        )
    return [None if one is None else int(one) for one in given]


def chosen_for_reset(
    seeds: list[int | None], options: dict[str, Any] | None, randoms: list[np.random.Generator]
) -> NDArray[np.bool_]:
    """The environments of a vector that are to start again. Those with a seed get a new generator in `randoms`."""
    chosen = np.asarray((options or {}).get("reset_mask", [True] * len(seeds)), dtype=np.bool_)
    if chosen.shape != (len(seeds),):
        raise InputError(f"reset_mask: give one flag for each of the {len(seeds)} games")
    for k, own in enumerate(seeds):
        if chosen[k] and own is not None:
            randoms[k] = np.random.default_rng(own)
    return chosen
