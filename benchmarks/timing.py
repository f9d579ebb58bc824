"""What the speed benchmarks share: inputs, and the clock."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # For the commands that load ONNX Runtime without vidsal_av.

DEMO = Path(__file__).parents[1] / "samples" / "demo.mp4"
VIDSAL = [sys.executable, "-m", "vidsal_av"]
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error", "-y"]
_LONGEST_PIECE_SECONDS = 30  # Longer inputs repeat it.


@dataclass(frozen=True)
class Case:
    height: int
    seconds: int
    rate: int = 30
    deep: bool = False
    rotated: bool = False

    def make(self, source, folder):
        """The source looped, scaled and given grain, at the bit rate that a camera would use."""
        piece, path = folder / "piece.mp4", folder / f"{abs(hash(self))}.mp4"
        steps = f"scale={self.height * 16 // 9}:{self.height},setsar=1,fps={self.rate},noise=c0s=3:c0f=t"
        codec = ["-c:v", "libx265", "-pix_fmt", "yuv420p10le", "-x265-params", "log-level=none"] if self.deep else []
        bits = round(10e6 * (self.height / 1080) ** 1.6 * (self.rate / 30) ** 0.6)
        quality = "-preset", "ultrafast" if self.deep else "veryfast", "-b:v", bits, "-g", 2 * self.rate
        looped, seconds = [*FFMPEG, "-stream_loop", -1, "-i"], min(self.seconds, _LONGEST_PIECE_SECONDS)
        timed([*looped, source, "-t", seconds, "-vf", steps, *codec, *quality, piece])
        turn = ["-metadata:s:v", "rotate=90"] * self.rotated
        timed([*looped, piece, "-t", self.seconds, "-c", "copy", *turn, path])
        return path


def timed(line, **environment):
    """Wall seconds and peak megabytes of a command."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, line)), stdout=subprocess.DEVNULL, env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {line}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024
