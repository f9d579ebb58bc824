"""Many simple cues for each region, for boosted trees to weigh (in the manner of Jiang et al. 2013)."""

import numpy as np

from .arrays import Array, size_of, stretch
from .edges import gradient
from .geodesic import border_costs, geodesic_distances
from .regions import Regions, distances


class Cues:
    """Place, colour, contrast, likeness to the border, texture and speed. `table` has a row for each region."""

    def __init__(self, regions: Regions, gray: Array, relative_speed: Array) -> None:
        size = np.array(size_of(regions.labels))
        self._regions, self._places = regions, regions.centres * size.max() / size - 0.5
        texture = np.sqrt(regions.mean(gradient(gray)) / 255)
        looks = np.column_stack([regions.colours * (0.7, 1.3, 1.3), 0.6 * texture])
        self._unlike, apart = distances(looks, looks), distances(regions.centres, regions.centres)
        areas = regions.areas.astype(np.float32)
        alike, near = np.exp(self._unlike**2 * -80) * areas, np.exp(apart**2 * -40) * areas
        step = (regions.touching * np.exp(self._unlike * -20) + np.eye(len(regions))).astype(np.float32)
        self._alike, self._near, self._both, self._step = (
            weights / weights.sum(axis=1, keepdims=True) for weights in (alike, near, alike * near, step)
        )
        off_centre = np.hypot(*self._places.T)
        spread = self._alike @ off_centre**2 - ((self._alike @ self._places) ** 2).sum(axis=1)
        contrasts = self._unlike @ areas, (self._unlike * self._near).sum(axis=1)
        columns = [abs(self._places[:, 0]), self._places[:, 1], off_centre, regions.sides.any(axis=0)]
        columns += [*regions.colours.T, texture, texture - texture @ areas, self._near @ texture - texture @ areas]
        columns += [*contrasts, *map(stretch, contrasts), alike.sum(axis=1), spread, stretch(spread)]
        columns += [self._alike @ off_centre, self._both @ off_centre - off_centre, *self._border_cues()]
        self.table = np.column_stack(columns + self._around(regions.mean(relative_speed))).astype(np.float32)

    def with_context(self, first_guess: Array) -> Array:
        """The table, and how a first guess at saliency is spread around each region."""
        return np.column_stack([self.table, *self._around(first_guess), stretch(first_guess)]).astype(np.float32)

    def _border_cues(self) -> list[Array]:
        sides, unlike = self._regions.sides, self._unlike
        starts = np.vstack([border_costs(self._regions, unlike), np.where(sides, 0, np.inf)])
        paths = geodesic_distances(self._regions, unlike, starts)
        nearest = np.array([unlike[side].min(axis=0) for side in sides])
        columns = [paths[0], stretch(paths[0]), stretch(paths[1:].sum(axis=0)), stretch(nearest.sum(axis=0))]
        for top, bottom, left, right in (paths[1:], nearest, sides @ self._alike.T):
            columns += [top, bottom, np.minimum(left, right), np.maximum(left, right)]
        return columns

    def _around(self, values: Array) -> list[Array]:
        """A value itself, its means over like and near regions, and where in the picture it gathers."""
        mass = values**2 * self._regions.areas + 1e-9
        from_middle = np.hypot(*(self._places - mass @ self._places / mass.sum()).T)
        scatter = mass @ from_middle / mass.sum()
        flowed = self._step @ (self._step @ (self._step @ values))
        overall = values @ self._regions.areas, values[self._regions.sides.any(axis=0)].mean(), scatter
        local = [values, flowed, self._alike @ values, self._near @ values, self._both @ values]
        return [*local, from_middle, from_middle / (scatter + 0.02), *(np.full(len(values), each) for each in overall)]
