import shutil
import socket
import ssl
import threading
from contextlib import suppress

import av
import certifi
import numpy as np
import pytest
import trustme
from footage import ffmpeg, needs_ffmpeg, pictures, sliding, write
from server import serving

import vidsal_av as vidsal
from vidsal_av.analysis.filters.blank import Blank
from vidsal_av.media.read import web_client


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    """Two uncompressed videos of 30 frames and one size, each too large for one range."""
    folder, random = tmp_path_factory.mktemp("noise"), np.random.default_rng(0)
    images = random.integers(0, 256, (2, 30, 144, 192, 3), np.uint8)
    return [write(folder / f"{number}.nut", list(images[number]), codec="rawvideo") for number in (0, 1)]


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
        monkeypatch.delenv("SSL_CERT_FILE")
        monkeypatch.setattr(certifi, "where", lambda: tmp_path / "authority.pem")
        monkeypatch.setattr(web_client, "_tls_context", web_client._tls_context.__wrapped__)
        assert vidsal.mask(url, tmp_path / "certifi.mkv", end=0.1).frames == 3


def test_a_server_that_does_not_state_the_size_is_read_to_the_end(noise, tmp_path):
    with serving(noise[0].parent, states_size=False) as (address, sent):
        vidsal.overlay(f"{address}/0.nut", tmp_path / "out.mkv", chain="fast", opacity=0, codec="ffv1")
    assert len(sent) > 1
    assert np.array_equal(pictures(tmp_path / "out.mkv"), pictures(noise[0]))


@pytest.mark.parametrize("sign", ["ETag", "Last-Modified", "size", "bytes"])
def test_a_file_that_is_replaced_on_its_server_is_not_spliced(noise, tmp_path, sign):
    """Each sign of it suffices."""
    old, other = (each.read_bytes() for each in noise)
    versions = iter([old, {"size": old + b"more", "bytes": other}.get(sign, old)])
    requests = []

    def replace(request):
        requests.append(request)
        if content := next(versions, None):
            (tmp_path / "in.nut").write_bytes(content)
        return {sign: f"version {min(len(requests), 2)}"}

    served = serving(tmp_path, ranges=sign != "bytes", drop_after=500_000, meddle=replace)
    with served as (address, _), pytest.raises(vidsal.InputError, match="changed while it was read"):
        vidsal.mask(f"{address}/in.nut", tmp_path / "out.mkv", chain="fast")
    assert not (tmp_path / "out.mkv").exists()


def test_a_local_file_may_grow_but_not_be_written_over(tmp_path):
    # They are longer than reading can run ahead.
    old, new = (write(tmp_path / f"{end}.ts", sliding(300, end=end, size=(64, 36))[0]) for end in (0.5, 0.7))

    def mask(mode, content):
        source = shutil.copy(old, tmp_path / "in.ts")

        class Rewrite(vidsal.Step):
            def apply(self, frame):
                if frame.number == 0:
                    with source.open(mode) as file:
                        file.write(content)
                return frame

        chain = vidsal.Chain([Rewrite(), Blank()])
        return vidsal.mask(source, tmp_path / f"{mode}.mkv", chain=chain)

    assert mask("ab", b"\0").frames == 300
    with pytest.raises(vidsal.InputError, match="changed while it was read"):
        mask("wb", new.read_bytes())


def test_headers_and_cookies_go_only_to_the_server_that_was_named(clip, tmp_path):
    named, others = [], []
    options = ["headers=X-Key: 1\r\nX-Other: 2", "cookies=pass=3; path=/", "user_agent=mine"]
    with serving(clip.parent, meddle=lambda request: others.append(request.headers)) as (elsewhere, _):
        entry = f"#EXTINF:1,\n{elsewhere}/{clip.name}"
        (tmp_path / "a.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{entry}\n#EXT-X-ENDLIST\n")
        with serving(tmp_path, meddle=lambda request: named.append(request.headers)) as (address, _):
            url = f"{address}/a.m3u8".replace("//", "//me:secret@")
            with suppress(vidsal.InputError):  # Only the requests matter: an MP4 with its index last is no segment.
                vidsal.mask(url, tmp_path / "out.mkv", input_option=options, chain="fast")
    assert [named[0][name] for name in ("X-Key", "X-Other", "Cookie", "User-Agent")] == ["1", "2", "pass=3", "mine"]
    assert named[0]["Authorization"] == "Basic bWU6c2VjcmV0"
    assert (others[0]["X-Key"], others[0]["Authorization"]) == (None, None)


@pytest.mark.parametrize("silent", ["input", "analysis"])
@pytest.mark.parametrize("scheme", ["http", "tcp"])
def test_cancel_does_not_wait_for_a_silent_server(clip, tmp_path, scheme, silent):
    stop, accepted = threading.Event(), []
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=lambda: (accepted.append(server.accept()[0]), stop.set()), daemon=True).start()
        files = {"input": clip, silent: f"{scheme}://127.0.0.1:{server.getsockname()[1]}"}
        with pytest.raises(vidsal.CancelledError):
            vidsal.mask(output=tmp_path / "out.mkv", cancel=stop, **files)
        with accepted[0] as connection, pytest.raises(TimeoutError):  # The job did not wait for its client to give up.
            connection.settimeout(0.1)
            while connection.recv(1000):
                pass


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
        assert (output.streams.video[0].codec_context.height, len(output.streams.audio)) == (180, 1)


def test_a_playlist_on_the_web_opens_no_local_file(clip, tmp_path):
    (tmp_path / "a.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nfile://{clip}\n#EXT-X-ENDLIST\n")
    with serving(tmp_path) as (address, _), pytest.raises(vidsal.InputError):
        vidsal.mask(f"{address}/a.m3u8", tmp_path / "out.mkv")


@needs_ffmpeg
@pytest.mark.filterwarnings("error")
def test_a_stream_over_tcp_gives_no_python_warning(clip, tmp_path):
    def send(data):
        with server.accept()[0] as connection:
            connection.sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=send, args=[ffmpeg("-i", clip, "-c", "copy", "-f", "mpegts", "-")]).start()
        assert vidsal.mask(f"tcp://127.0.0.1:{server.getsockname()[1]}", tmp_path / "out.mkv").frames == 24
