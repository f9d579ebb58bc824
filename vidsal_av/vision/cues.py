"""Many simple cues for each region, for boosted trees to weigh (in the manner of Jiang et al. 2013)."""

from collections.abc import Iterable

import numpy as np

from .arrays import Array, size_of, stretch
from .edges import gradient
from .geodesic import border_costs, geodesic_distances
from .regions import Regions, distances

Columns = dict[str, Array]


class Cues:
    """Place, colour, contrast, likeness to the border, texture and speed. Each has a value for each region."""

    def __init__(self, regions: Regions, gray: Array, relative_speed: Array) -> None:
        size = np.array(size_of(regions.labels))
        self._regions = regions
        self._places = regions.centres * size.max() / size - 0.5
        texture = np.sqrt(regions.mean(gradient(gray)) / 255)
        looks = np.column_stack([regions.colours * (0.7, 1.3, 1.3), 0.6 * texture])
        self._unlike = distances(looks, looks)
        apart = distances(regions.centres, regions.centres)
        areas = regions.areas.astype(np.float32)
        alike = np.exp(self._unlike**2 * -80) * areas
        near = np.exp(apart**2 * -40) * areas
        step = (regions.touching * np.exp(self._unlike * -20) + np.eye(len(regions))).astype(np.float32)
        self._alike, self._near, self._both, self._step = (
            weights / weights.sum(axis=1, keepdims=True) for weights in (alike, near, alike * near, step)
        )
        off_centre = np.hypot(*self._places.T)
        spread = self._alike @ off_centre**2 - ((self._alike @ self._places) ** 2).sum(axis=1)
        contrasts = self._unlike @ areas, (self._unlike * self._near).sum(axis=1)
        overall_contrast, near_contrast = contrasts
        columns = {
            "across": abs(self._places[:, 0]),
            "down": self._places[:, 1],
            "off_centre": off_centre,
            "on_border": regions.sides.any(axis=0),
            **dict(zip(("lightness", "redness", "yellowness"), regions.colours.T, strict=True)),
            "texture": texture,
            "texture_over_mean": texture - texture @ areas,
            "near_texture_over_mean": self._near @ texture - texture @ areas,
            "contrast": overall_contrast,
            "near_contrast": near_contrast,
            "relative_contrast": stretch(overall_contrast),
            "relative_near_contrast": stretch(near_contrast),
            "area_alike": alike.sum(axis=1),
            "spread": spread,
            "relative_spread": stretch(spread),
            "off_centre_alike": self._alike @ off_centre,
            "more_central_than_neighbours": self._both @ off_centre - off_centre,
        }
        self.columns = columns | self._border_cues() | self._around("speed", regions.mean(relative_speed))

    def with_context(self, first_guess: Array) -> Columns:
        """The cues, and how a first guess at saliency is spread around each region."""
        return self.columns | self._around("guess", first_guess) | {"relative_guess": stretch(first_guess)}

    def _border_cues(self) -> Columns:
        sides, unlike = self._regions.sides, self._unlike
        starts = np.vstack([border_costs(self._regions, unlike), np.where(sides, 0, np.inf)])
        paths = geodesic_distances(self._regions, unlike, starts)
        nearest = np.array([unlike[side].min(axis=0) for side in sides])
        columns = {
            "geodesic": paths[0],
            "relative_geodesic": stretch(paths[0]),
            "relative_path_to_sides": stretch(paths[1:].sum(axis=0)),
            "relative_unlike_sides": stretch(nearest.sum(axis=0)),
        }
        by_side = {"path_to": paths[1:], "unlike": nearest, "alike_on": sides @ self._alike.T}
        for name, (top, bottom, left, right) in by_side.items():
            columns |= {f"{name}_top": top, f"{name}_bottom": bottom}
            columns |= {f"{name}_side_least": np.minimum(left, right), f"{name}_side_most": np.maximum(left, right)}
        return columns

    def _around(self, name: str, values: Array) -> Columns:
        """A value itself, its means over like and near regions, and where in the picture it gathers."""
        mass = values**2 * self._regions.areas + 1e-9
        from_middle = np.hypot(*(self._places - mass @ self._places / mass.sum()).T)
        scatter = mass @ from_middle / mass.sum()
        everywhere = np.ones(len(values))
        return {
            name: values,
            f"{name}_diffused": self._step @ (self._step @ (self._step @ values)),
            f"{name}_alike": self._alike @ values,
            f"{name}_near": self._near @ values,
            f"{name}_alike_and_near": self._both @ values,
            f"{name}_from_middle": from_middle,
            f"{name}_from_middle_in_scatters": from_middle / (scatter + 0.02),
            f"{name}_mean": everywhere * (values @ self._regions.areas),
            f"{name}_border_mean": everywhere * values[self._regions.sides.any(axis=0)].mean(),
            f"{name}_scatter": everywhere * scatter,
        }


def table_of(columns: Columns, names: Iterable[str]) -> Array:
    """(regions, cues), in the order of the names that the trees were fitted with."""
    return np.column_stack([columns[name] for name in names]).astype(np.float32)
