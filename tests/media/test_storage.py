"""Object storage, against an S3 server on loopback."""

import json
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack

import boto3
import distributed
import fsspec
import numpy as np
import pytest
from footage import VIDSAL, command, ffmpeg, frames_of, needs_ffmpeg, sliding, write
from fsspec.implementations.memory import MemoryFileSystem
from moto.server import ThreadedMotoServer

import vidsal_av as vidsal
from vidsal_av.core import storage
from vidsal_av.core.storage import StoredFile
from vidsal_av.jobs.batch.planning import plan_jobs
from vidsal_av.pipeline.pieces import division
from vidsal_av.pipeline.pieces.analysing import Brief

SECRET = "a-secret-of-the-tests"


@pytest.fixture(scope="module")
def store():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        for name, value in {
            "ACCESS_KEY_ID": "tests",
            "SECRET_ACCESS_KEY": SECRET,
            "DEFAULT_REGION": "us-east-1",
        }.items():
            patch.setenv(f"AWS_{name}", value)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        client = boto3.client("s3")
        client.create_bucket(Bucket="media")
        client.put_bucket_versioning(Bucket="media", VersioningConfiguration={"Status": "Enabled"})
        yield client
    fsspec.get_filesystem_class("s3").clear_instance_cache()
    server.stop()


def keys(store, prefix):
    return [each["Key"] for each in store.list_objects_v2(Bucket="media", Prefix=prefix).get("Contents", [])]


def fetched(store, key, folder):
    store.download_file("media", key, folder / "fetched")
    return folder / "fetched"


def test_inputs_outputs_analyses_and_paths(store, clip, tmp_path):
    store.upload_file(clip, "media", "one/a b.mp4")
    source = "s3://media/one/a b.mp4"
    vidsal.analyze(source, "s3://media/one/a.mkv")
    vidsal.crop(source, "s3://media/one/plan.json", aspect="1:1", analysis="s3://media/one/a.mkv")
    vidsal.crop(source, "s3://media/one/out.mp4", path="s3://media/one/plan.json")
    assert [(each.width, each.height) for each in frames_of(fetched(store, "one/out.mp4", tmp_path))] == [
        (180, 180)
    ] * 24
    with pytest.raises(vidsal.OutputError, match="exists"):
        vidsal.overlay(source, "s3://media/one/out.mp4")
    with pytest.raises(vidsal.VidsalError, match="input"):
        vidsal.overlay(source, source, overwrite=True)
    vidsal.overlay(source, "s3://media/one/out.mp4", overwrite=True)
    vidsal.encode(source, "s3://media/one/hls/master.m3u8")
    assert {"one/hls/master.m3u8", "one/hls/master-hls/media-0.m3u8"} < set(keys(store, "one/hls"))


def test_a_failure_leaves_no_object_and_prints_no_secret(store, clip):
    for source, output in (("s3://media/none.mp4", "s3://media/failed/a.mp4"), (clip, "s3://no-such-bucket/a.mp4")):
        done = command("overlay", source, "-o", output, text=True)
        assert (done.returncode, done.stderr.count("\n")) == (4 if source == clip else 3, 1)
        assert SECRET not in done.stderr
    assert keys(store, "failed") == []


@pytest.mark.parametrize(
    ("job", "name", "options"),
    [
        (vidsal.overlay, "s3://mistyped/a.mp4", {}),
        (vidsal.encode, "s3://mistyped/a.m3u8", {}),
        (vidsal.mask, "s3://mistyped/%03d.png", {}),
        (vidsal.crop, "s3://media/early.mp4", {"aspect": "1:1", "save_path": "s3://mistyped/plan.json"}),
    ],
)
def test_a_mistyped_bucket_is_found_before_any_work(store, clip, job, name, options):
    progress = []
    with pytest.raises(vidsal.OutputError, match="there is no bucket s3://mistyped"):
        job(clip, name, progress=progress.append, **options)
    assert progress == []


@pytest.mark.parametrize("folder", ["odd::name", "odd//name", "odd/name/", "odd/a?b#c"])
def test_a_key_is_only_a_key(store, clip, tmp_path, folder):
    store.upload_file(clip, "media", f"{folder}/in::1.mp4")
    vidsal.mask(f"s3://media/{folder}/in::1.mp4", f"s3://media/{folder}/%d.png", end=0.1, chain="fast")
    result = vidsal.overlay(f"s3://media/{folder}/%d.png", f"s3://media/{folder}/out.ts", rate=24, chain="fast")
    assert result.frames == 3
    assert store.head_object(Bucket="media", Key=f"{folder}/out.ts")["ContentType"] == "video/mp2t"


def test_a_batch_finds_keys_with_two_slashes_and_stays_in_its_folder(store, clip, tmp_path):
    for key in ("slashes//a.mp4", "slashes/day//b.mp4"):
        store.upload_file(clip, "media", key)
    jobs = plan_jobs("overlay", ["s3://media/slashes"], tmp_path, {}, None)
    assert [(job.input, job.output) for job in jobs] == [
        ("s3://media/slashes//a.mp4", tmp_path / "a.mp4"),
        ("s3://media/slashes/day//b.mp4", tmp_path / "day/b.mp4"),
    ]


def test_google_storage_is_told_the_content_type(clip, monkeypatch):
    kinds = {}

    class Google(MemoryFileSystem):
        def put_file(self, source, path, content_type=None):  # The keyword is that of gcsfs.
            kinds[path] = content_type

    monkeypatch.setattr(fsspec, "filesystem", lambda *_, **__: Google())
    Google().makedirs("media", exist_ok=True)
    vidsal.overlay(clip, "gs://media/a.mp4", end=0.1, chain="fast")
    assert kinds == {"media/a.mp4": "video/mp4"}


def test_an_object_that_is_replaced_is_not_spliced_in(store):
    store.put_object(Bucket="media", Key="replaced", Body=bytes(200_000))
    file = StoredFile("s3://media/replaced")
    file.read(10)
    store.put_object(Bucket="media", Key="replaced", Body=b"1" * 200_000)
    with pytest.raises(OSError, match="replaced"):
        file.readall()


@pytest.mark.parametrize("failing", ["segment-1-00001", "media-1", "a.m3u8"])
def test_a_failed_upload_leaves_the_published_ladder_as_it_was(store, clip, monkeypatch, failing):
    def state():
        return {each["Key"]: each["ETag"] for each in store.list_objects_v2(Bucket="media", Prefix=failing)["Contents"]}

    def put(url, content, put=storage.put):
        if url.rpartition("/")[2].startswith(failing):
            raise PermissionError(13, "Access was denied")
        put(url, content)

    playlist = f"s3://media/{failing}/a.m3u8"
    vidsal.encode(clip, playlist, chain="fast")
    before = state()
    with monkeypatch.context() as patch, pytest.raises(vidsal.OutputError, match="denied"):
        patch.setattr(storage, "put", put)
        vidsal.encode(clip, playlist, end=0.5, chain="fast", overwrite=True)
    assert state() == before
    vidsal.encode(clip, playlist, end=0.5, chain="fast", overwrite=True)
    assert state().keys() & before.keys() == {f"{failing}/a.m3u8"}


@needs_ffmpeg
def test_a_thumbnail_fetches_little_of_a_large_object(store, tmp_path, monkeypatch):
    noise = np.random.default_rng(0).integers(0, 256, (8, 180, 320, 3), np.uint8)
    part = write(tmp_path / "part.mp4", list(noise), rate=2, options={"preset": "ultrafast", "g": "4"})
    ffmpeg("-stream_loop", 299, "-i", part, "-c", "copy", video := tmp_path / "big.mp4")
    store.upload_file(video, "media", "big.mp4")
    sizes, filesystem = [], fsspec.core.url_to_fs("s3://media", use_listings_cache=False)[0]
    fetch = filesystem.cat_file
    monkeypatch.setattr(filesystem, "cat_file", lambda *a, **k: sizes.append(len(data := fetch(*a, **k))) or data)
    vidsal.thumbnail("s3://media/big.mp4", tmp_path / "poster.jpg")
    assert 0 < sum(sizes) < 0.35 * video.stat().st_size
    assert StoredFile("s3://media/big.mp4").read(8)[4:] == b"ftyp"


def test_a_cluster_with_no_shared_disk_survives_a_killed_worker(store, tmp_path):
    clip = write(tmp_path / "clip.mp4", sliding(12)[0])
    for number in range(10):
        store.upload_file(clip, "media", f"in/{number}.mp4")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    line = ["batch", "overlay", "s3://media/in", "-o", "s3://media/out", "--scheduler", address]
    with ExitStack() as running:

        def start(*line):
            process = running.enter_context(subprocess.Popen(list(map(str, line)), stderr=subprocess.DEVNULL))
            running.callback(process.kill)
            return process

        dask = sys.executable, "-m", "dask"
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        start(*dask, "scheduler", "--port", port, *local)
        workers = [start(*dask, "worker", address, "--nthreads", 1, "--no-nanny", *local) for _ in range(2)]
        with distributed.Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        batch = start(*VIDSAL, *line)
        while len(keys(store, "out/")) < 3:
            assert batch.poll() is None
            time.sleep(0.05)
        workers[0].kill()
        assert batch.wait(120) == 0
        assert command(*line).stdout == b"0 done, 10 skipped, 0 failed\n"
    versions = Counter(each["Key"] for each in store.list_object_versions(Bucket="media", Prefix="out/")["Versions"])
    assert [versions[f"out/{number}.mp4"] for number in range(10)] == [1] * 10
    assert [len(frames_of(fetched(store, f"out/{number}.mp4", tmp_path))) for number in range(10)] == [12] * 10
    report = fetched(store, "out/vidsal-report.jsonl", tmp_path).read_text()
    assert Counter(json.loads(item)["status"] for item in report.splitlines()) == {"done": 10, "skipped": 10}


def test_an_analysis_suits_only_its_own_object(store, tmp_path):
    for name, ground in ("own", "grass"), ("other", "gravel"):
        images = [np.zeros((180, 320, 3), np.uint8), *sliding(2, ground=ground)[0]]
        store.upload_file(write(tmp_path / f"{name}.mkv", images, codec="ffv1"), "media", f"twins/{name}.mkv")
    vidsal.analyze("s3://media/twins/own.mkv", tmp_path / "seen.mkv", chain="fast")
    assert vidsal.mask(tmp_path / "own.mkv", tmp_path / "own.jsonl", analysis=tmp_path / "seen.mkv").frames == 3
    with pytest.raises(vidsal.OptionError, match="another video"):
        vidsal.mask("s3://media/twins/other.mkv", tmp_path / "other.jsonl", analysis=tmp_path / "seen.mkv")


def test_a_job_on_an_object_that_is_replaced_writes_nothing(store, tmp_path, monkeypatch):
    old, new = (write(tmp_path / f"{end}.ts", sliding(24, end=end)[0], options={"crf": "1"}) for end in (0.5, 0.7))
    store.upload_file(old, "media", "replaced.ts")

    def read_and_replace(file, buffer, read=StoredFile.readinto):
        count = read(file, buffer)
        store.upload_file(new, "media", "replaced.ts")
        return count

    monkeypatch.setattr(StoredFile, "readinto", read_and_replace)
    with pytest.raises(vidsal.InputError, match="changed while it was read"):
        vidsal.mask("s3://media/replaced.ts", tmp_path / "out.mkv", chain="fast")
    assert not (tmp_path / "out.mkv").exists()


def test_workers_read_their_pieces_from_a_bucket(store, tmp_path, monkeypatch):
    for name, value in {"WARM_UP_SECONDS": 0.2, "SHORTEST_VIDEO_SECONDS": 0, "SHORTEST_PIECE_SECONDS": 0.4}.items():
        monkeypatch.setattr(division, name, value)
    video = write(tmp_path / "long.mkv", sliding(24)[0], options={"g": "4"}, sound=True)
    store.put_object(Bucket="media", Key="long.mkv", Body=video.read_bytes())
    here = vidsal.subjects(video, tmp_path / "here.json", workers=1)
    monkeypatch.setattr(Brief, "reports", None)  # Only another process can analyse a piece now.
    assert vidsal.subjects("s3://media/long.mkv", tmp_path / "there.json", workers=2).subjects == here.subjects != []
