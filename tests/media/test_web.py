import ssl

import av
import numpy as np
import pytest
import trustme
from footage import ffmpeg, needs_ffmpeg, pictures
from server import serving

import vidsal_av as vidsal


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_a_dropped_read_is_resumed_or_called_cut_short(clip, tmp_path):
    vidsal.mask(clip, tmp_path / "local.mkv")
    with serving(clip.parent, drop_after=5000) as (address, sent):
        vidsal.mask(f"{address}/{clip.name}?sig=1", tmp_path / "web.mkv")
    assert len(sent) > 3
    assert np.array_equal(pictures(tmp_path / "web.mkv"), pictures(tmp_path / "local.mkv"))
    half = (tmp_path / "local.mkv").stat().st_size // 2
    with serving(tmp_path, ranges=False, drop_after=half) as (address, _), pytest.raises(vidsal.TruncatedError):
        vidsal.mask(f"{address}/local.mkv", tmp_path / "half.mkv")


def test_a_certificate_is_checked(clip, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with serving(clip.parent, tls=tls) as (address, _):
        url = f"{address}/{clip.name}?token=SECRET".replace("//", "//me:SECRET@")
        with pytest.raises(vidsal.InputError, match="certificate") as refusal:
            vidsal.mask(url, tmp_path / "out.mkv")
        assert "SECRET" not in str(refusal.value)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert vidsal.mask(url, tmp_path / "out.mkv").frames == 24


@needs_ffmpeg
def test_a_master_playlist_gives_its_best_variant(clip, tmp_path):
    streams = [
        "-map",
        "0:v",
        "-map",
        "0:a",
        "-map",
        "0:v",
        "-map",
        "0:a",
        "-s:v:0",
        "128x72",
        "-b:v:0",
        "100k",
        "-b:v:1",
        "400k",
        "-hls_playlist_type",
        "vod",
    ]
    ffmpeg(
        "-i", clip, *streams, "-var_stream_map", "v:0,a:0 v:1,a:1", "-master_pl_name", "all.m3u8", tmp_path / "v%v.m3u8"
    )
    with serving(tmp_path) as (address, _):
        assert vidsal.overlay(f"{address}/all.m3u8", tmp_path / "out.mp4").frames == 24
    with av.open(tmp_path / "out.mp4") as output:
        assert (output.streams.video[0].height, len(output.streams.audio)) == (180, 1)


def test_a_playlist_on_the_web_opens_no_local_file(clip, tmp_path):
    (tmp_path / "a.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nfile://{clip}\n#EXT-X-ENDLIST\n")
    with serving(tmp_path) as (address, _), pytest.raises(vidsal.InputError):
        vidsal.mask(f"{address}/a.m3u8", tmp_path / "out.mkv")
