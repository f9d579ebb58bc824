"""Plan here, render in your own ffmpeg-python command. Usage: python ffmpeg_python.py IN FOLDER"""

import sys
from pathlib import Path

import ffmpeg

import vidsal_av as vidsal

video, folder = sys.argv[1], Path(sys.argv[2])
vidsal.analyze(video, folder / "analysis.mkv")
vidsal.crop(video, folder / "plan.json", aspect="9:16", analysis=folder / "analysis.mkv")
vidsal.mask(video, folder / "mask.mkv", analysis=folder / "analysis.mkv")

source = ffmpeg.input(video)
tall = vidsal.apply_crop(source.video, folder / "plan.json")
ffmpeg.output(tall, source.audio, str(folder / "tall.mp4"), acodec="copy").run(quiet=True)

subject = vidsal.apply_mask(source.video, folder / "mask.mkv")
ffmpeg.overlay(source.video.hue(s=0), subject).output(str(folder / "colour_pop.mp4")).run(quiet=True)
