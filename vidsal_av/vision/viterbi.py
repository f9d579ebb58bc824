"""The best route through a series of choices."""

import numpy as np

from .arrays import Array


def viterbi(gains: Array, prices: Array, start: Array) -> list[int]:
    """The state at each step that gives the most gain less price.

    `gains` is (steps, states), `prices` is (to, from), and `start` is each state's worth before the first step.
    """
    states, total, choices = np.arange(gains.shape[1]), start, []
    for gain in gains[:-1]:
        options = (total + gain).astype(np.float32) - prices
        choices.append(options.argmax(axis=1))
        total = options[states, choices[-1]]
    route = [int((total + gains[-1]).argmax())]
    for choice in reversed(choices):
        route.append(int(choice[route[-1]]))
    return route[::-1]
