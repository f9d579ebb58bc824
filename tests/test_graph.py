import itertools

import av
import numpy as np
import pytest
from footage import as_frames, frames_of, pictures, sliding

import vidsal_av as vidsal

OUTPUTS = [vidsal.Overlay(), vidsal.Overlay(opacity=0), vidsal.Heatmap(), vidsal.Mask(), vidsal.Cutout()]
OUTPUTS += [vidsal.Emphasis(), vidsal.Crop(aspect="1:1")]


def drained(graph, frames):
    out = []
    for frame in [*frames, None]:
        graph.push(frame)
        with pytest.raises(av.EOFError if frame is None else av.BlockingIOError):
            while True:
                out.append(graph.pull())
    return out


@pytest.mark.parametrize("output", OUTPUTS, ids=repr)
def test_timing_and_tags_are_kept_and_the_callers_frames_are_untouched(output):
    frames = as_frames(sliding(5)[0], times=[1, 1.1, 1.15, 1.5, 1.6])
    for frame in frames:
        frame.colorspace = frame.color_primaries = frame.color_trc = 1
    before = [(frame.pts, frame.to_ndarray().tobytes()) for frame in frames]
    out = drained(vidsal.Graph(output), frames)
    assert [(frame.pts, frame.time_base) for frame in out] == [(frame.pts, frame.time_base) for frame in frames]
    assert isinstance(output, vidsal.Mask) or {(f.colorspace, f.color_primaries, f.color_trc) for f in out} == {
        (1, 1, 1)
    }
    assert [(frame.pts, frame.to_ndarray().tobytes()) for frame in frames] == before
    assert not set(map(id, out)) & set(map(id, frames))
    assert (out[0].side_data.get("REGIONS_OF_INTEREST") is not None) == isinstance(output, vidsal.Emphasis)


def test_the_same_maps_as_the_file_function(clip, tmp_path):
    vidsal.mask(clip, tmp_path / "mask.mkv")
    pulled = [frame.to_ndarray() for frame in drained(vidsal.Graph(vidsal.Mask()), frames_of(clip))]
    assert np.array_equal(pulled, pictures(tmp_path / "mask.mkv", "gray"))


def test_arrays_in_either_channel_order():
    images = sliding(3)[0]
    rgb = drained(vidsal.Graph(vidsal.Overlay(opacity=0)), images)
    bgr = drained(vidsal.Graph(vidsal.Overlay(opacity=0), array_format="bgr24"), [image[..., ::-1] for image in images])
    for frames in (rgb, bgr):
        assert np.array_equal([frame.to_ndarray(format="rgb24") for frame in frames], images)
    with pytest.raises(vidsal.OptionError, match="float64"):
        vidsal.Graph().push(np.zeros((8, 8, 3)))


def test_a_packed_format_comes_back_as_it_went_in():
    assert drained(vidsal.Graph(), as_frames(sliding(1)[0], format="nv12"))[0].format.name == "nv12"


def test_a_live_crop_holds_back_one_frame():
    graph = vidsal.Graph(vidsal.Crop(aspect="1:1"), "fast", lookahead=0)
    frames = as_frames(sliding(8)[0])
    graph.push(frames[0])
    for earlier, frame in itertools.pairwise(frames):
        graph.push(frame)
        assert graph.pull().pts == earlier.pts
