"""Streams that are sent to a server."""

import socket
import subprocess
import time
from contextlib import contextmanager

import av
import numpy as np
import pytest
from footage import ffmpeg, frames_of, needs_ffmpeg, packets, sliding, times_of, write

import vidsal_av as vidsal

pytestmark = needs_ffmpeg


@contextmanager
def ingest(file, *arguments):
    """An RTMP server that records to the file. Gives a function that sends to it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        url = f"rtmp://127.0.0.1:{probe.getsockname()[1]}/live/key"

    def send(source, **options):
        for _ in range(200):  # The server takes one connection, so it cannot be probed.
            try:
                return vidsal.encode(source, url, chain="fast", **options)
            except vidsal.OutputError as error:
                if "refused" not in str(error):
                    raise
            time.sleep(0.1)
        raise TimeoutError

    line = ["ffmpeg", "-nostdin", "-v", "quiet", "-listen", "1", "-i", url, "-map", "0", "-c", "copy", *arguments, file]
    with subprocess.Popen(line) as server:
        try:
            yield send
            server.wait(20)
        finally:
            server.kill()


def test_a_server_gets_every_frame_and_the_sound(clip, tmp_path):
    with ingest(tmp_path / "got.flv") as send:
        assert send(clip).warnings == []
    assert len(frames_of(tmp_path / "got.flv")) == 24
    assert packets(tmp_path / "got.flv", audio=0) == packets(clip, audio=0)


def test_a_server_gets_the_default_sound_alone_in_stereo(clip, tmp_path):
    tracks = "-map", "0:v", "-map", "0:a", "-map", "0:a", "-c:v", "copy", "-ac:a:1", 6, "-ar", 32000
    ffmpeg("-i", clip, *tracks, "-disposition:a:0", 0, "-disposition:a:1", "default", tmp_path / "in.mp4")
    with ingest(tmp_path / "got.flv") as send:
        assert send(tmp_path / "in.mp4").warnings[0].endswith("audio track 1")
    with av.open(tmp_path / "got.flv") as got:
        sounds = [each.codec_context for each in got.streams.audio]
        assert [(each.name, each.layout.name, each.rate) for each in sounds] == [("aac", "stereo", 48000)]


def test_noise_keeps_under_the_ceiling_and_a_pause_is_filled(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (25, 180, 320, 3), np.uint8)
    source = write(tmp_path / "in.mp4", list(noise), times=[*np.arange(24) / 24, 2])
    with ingest(tmp_path / "got.flv") as send:
        send(source)
    ceiling = 285_000  # For 320x180. A player's buffer of two seconds comes on top.
    assert 8 * sum(map(len, packets(tmp_path / "got.flv", video=0))) < ceiling * (2 + 2) < source.stat().st_size
    assert np.diff(times_of(tmp_path / "got.flv")).max() < 0.15


def test_a_server_that_hangs_up_is_a_failure(tmp_path):
    source = write(tmp_path / "in.mp4", sliding(24, size=(64, 36))[0] * 30, sound=True)
    with ingest(tmp_path / "got.flv", "-t", "0.2") as send, pytest.raises(vidsal.OutputError, match="closed") as caught:
        send(source)
    assert "key" not in str(caught.value)


@pytest.mark.parametrize("scheme", ["udp", "rtp"])
def test_other_protocols_take_all_of_our_settings(clip, scheme, recwarn):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(5)
        port = receiver.getsockname()[1]
        vidsal.encode(clip, f"{scheme}://127.0.0.1:{port}" + f"?rtcpport={port}" * (scheme == "rtp"), chain="fast")
        assert receiver.recv(2000)
    assert [each for each in recwarn if "vidsal_av" in each.filename] == []
