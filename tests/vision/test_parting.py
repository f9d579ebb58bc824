import numpy as np
import pytest

from vidsal_av.vision.box import Box
from vidsal_av.vision.parting import share_of_first

LEFT, RIGHT = Box(0.2, 0.1, 0.3, 0.3), Box(0.7, 0.1, 0.8, 0.3)


@pytest.mark.parametrize("edge", [66, 80, 94])
def test_people_are_parted_where_their_clothes_meet(edge):
    rows, columns = np.indices((90, 160))
    is_left = columns < edge + 3 * np.sin(rows / 6)
    rgb = np.where(is_left[..., None], (200, 40, 40), (30, 60, 200)).astype(np.uint8)
    share = share_of_first(rgb, np.ones((90, 160), np.float32), [LEFT, RIGHT])
    assert np.mean((share > 0.5) == is_left) > 0.995
