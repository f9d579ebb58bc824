"""The videos and sounds that teach lips and speech. MediaPipe's environment imports this too."""

import io
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
from av.container import InputContainer

from training.data.repository import Repository

Clips = dict[str, Callable[[], InputContainer]]
"""What opens each clip, by `SET/NAME`."""

_PRESENTERS = ("dialog1b", "full1", "half2", "half5", "head1", "prompt2", "side2")
_GRID_EVERY = 5  # One speaker has a hundred clips, and must not outweigh the rest.
_HELD_OUT = re.compile(r"voxceleb/train/ID(5|10|15|20)/.*|talkers/retalk-.*|noises/.*/5-.*|music/UNIQLOCK/\d5 .*")


def is_held_out(name: str) -> bool:
    """These speakers and sounds train neither the face reader nor the speech models."""
    return bool(_HELD_OUT.fullmatch(name))


def talking(data: Path, work: Path) -> Clips:
    """Each shows one person who talks throughout, with their own sound."""
    talkers = sorted(data.glob("people/talkers/*.mp4"))
    grid = [path for path in talkers if path.name.startswith("grid")]
    paths = {f"talkers/{path.stem}": path for path in talkers if path not in grid or path in grid[::_GRID_EVERY]}
    paths |= {f"presenters/{name}": data / "people/presenters" / name / "video.mp4" for name in _PRESENTERS}
    return {
        **{name: partial(av.open, str(path)) for name, path in paths.items()},
        **_published("voxceleb", Repository("Lukeli0425/VASP", "f498fb011c42"), r"train/ID\d+/\d+\.mp4", work),
        **_published("lrs3", Repository("choijeongsoo/lip2speech-unit", "41fb6d6ea5d0"), r"videos/gt/.*\.webm", work),
        **_published("lrs2", Repository("souvikg544/lip2speech", "fa9a9c212864"), r"fs2_av/.*_gt\.mp4", work),
    }


def actions(work: Path) -> Clips:
    """People eat, dance and play the trombone. Few of them talk."""
    kinetics = Repository("Syed-Munzer/Reverse-Video-Search", "12665b01adf2")
    return _published("actions", kinetics, r"(train|test)/.*\.mp4", work)


def voiceless(work: Path) -> Clips:
    noises = Repository("karolpiczak/ESC-10", "553c8f1")
    recordings = Repository("librosa/data", "450cdd8a002c")
    return {
        **_published("noises", noises, r".*\.ogg", work),
        **_published("music", Repository("Logise1/logiclock", "7e287f63d86c"), r"UNIQLOCK/.*\.mp3", work),
        # Those whose names start with a digit are of speech, and one is a song.
        **_published("music", recordings, r"audio/(?!\d|.*(\.hq|[Ff]ishin)).*\.ogg", work),
    }


def _published(kind: str, repository: Repository, pattern: str, work: Path) -> Clips:
    files = repository.opened(work)

    def opened(path: str) -> InputContainer:
        return av.open(io.BytesIO(files[path]))

    return {f"{kind}/{path}": partial(opened, path) for path in files.matching(pattern)}
