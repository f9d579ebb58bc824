"""How outputs get into place."""

import os
import stat
import sys

import pytest

import vidsal_av as vidsal
from vidsal_av.media.write.scratch import Scratch
from vidsal_av.media.write.staging import Staging


@pytest.mark.parametrize(("platform", "is_private"), [("linux", True), ("win32", False)])
def test_the_scratch_folder_is_private_except_where_outputs_would_inherit_that(
    tmp_path, monkeypatch, platform, is_private
):
    umask = os.umask(0o022)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        scratch = Scratch(tmp_path / "out.mp4")
    os.umask(umask)
    assert (stat.S_IMODE(scratch.path.stat().st_mode) == 0o700) == is_private
    scratch.remove()


def test_checking_an_output_takes_no_more_steps_with_more_inputs(tmp_path):
    files = [tmp_path / f"{number}.png" for number in range(201)]
    for file in files:
        file.touch()

    def calls(inputs):
        staging, events = Staging(True, inputs), []
        sys.setprofile(lambda *event: events.append(event))
        staging.check(files[-1])
        sys.setprofile(None)
        return len(events)

    calls([])  # This fills caches.
    assert calls(files[:200]) == calls(files[:2])
    os.link(files[100], tmp_path / "link.png")
    with pytest.raises(vidsal.OutputError, match="is an input"):
        Staging(True, files).check(tmp_path / "link.png")
