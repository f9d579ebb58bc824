"""The two speech models. They learn from true against shifted and swapped sound, with no teacher."""

from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.export import exported
from training.loop import Batch, Batches, fit
from vidsal_av.models.speech import BANDS
from vidsal_av.vision.arrays import Array

from . import clips
from .examples import LONGEST, PAIRS, Examples, Talk, runs
from .series import measure_lips, measure_sound

_FIRST_STEPS = 400  # After these, the model of voices picks the listeners out of other footage.
_SECOND_STEPS = 700
_PEAK_RATE = 3e-3
_CODE = 12
_LAGS = torch.arange(-2, 3)  # Steps by which a clip's sound may be off.
_LAG_PRIOR = (-0.5 * _LAGS**2).log_softmax(0)
_SHORTEST_LISTENING = 30  # Steps.
_NO_VOICE = 0.3


class _Encoder(nn.Module):
    """Turns (series, steps, inputs) into a logit and a code for each step, from the eight steps either side."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.first = nn.Conv1d(inputs, width, 3, padding=1)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.BatchNorm1d(width), nn.ReLU(), nn.Conv1d(width, width, 3, padding=apart, dilation=apart))
            for apart in (1, 2, 4)
        )
        self.head = nn.Sequential(nn.BatchNorm1d(width), nn.ReLU(), nn.Dropout(0.1), nn.Conv1d(width, 1 + _CODE, 1))

    def forward(self, series: Tensor) -> tuple[Tensor, Tensor]:
        features = self.first(series.transpose(1, 2))
        for block in self.blocks:
            features = features + block(features)
        found = self.head(features).transpose(1, 2)
        return 2 * found[..., 0], 0.3 * found[..., 1:].tanh()


class VoiceModel(nn.Module):
    """Hears only levels against the loudest step, so a quiet voice is the same as a loud one."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = _Encoder(BANDS + 1, 48)

    def forward(self, powers: Tensor) -> tuple[Tensor, Tensor]:
        powers = powers / (powers.amax((1, 2), keepdim=True) + 1e-8) + 1e-7
        levels = powers.log() / 3
        loudness = powers.sum(2, keepdim=True).log() / 3
        return self.encoder(torch.cat([levels - levels.mean(1, keepdim=True), loudness], 2))


class LipModel(nn.Module):
    """Sees how the lips move, but not their shape at rest, by which it would learn who is who."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = _Encoder(8, 32)

    def forward(self, lips: Tensor) -> tuple[Tensor, Tensor]:
        moves = lips - lips.mean(1, keepdim=True)
        shapes = moves / (moves.abs().mean(1, keepdim=True) + 0.01)
        speeds = functional.pad(lips[:, 1:] - lips[:, :-1], (0, 0, 1, 0))
        return self.encoder(torch.cat([shapes, 3 * speeds / (speeds.abs() + 0.015)], 2))


def train(data: Path, work: Path, output: Path) -> None:
    """Writes voice.onnx and lips.onnx into `output`, where faces.onnx must be already."""
    reader = output / "faces.onnx"
    noises = measure_sound(_for_training(clips.voiceless(work)), work)
    backgrounds = [[each for name, each in noises.items() if name.startswith(kind)] for kind in ("noises", "music")]
    examples = Examples(talks_in(_for_training(clips.talking(data, work)), work, reader, LONGEST // 2), backgrounds)
    torch.manual_seed(0)
    models = nn.ModuleDict({"voice": VoiceModel(), "lips": LipModel()})
    rates, batches = [(list(models.parameters()), _PEAK_RATE)], Batches(examples.batch)
    fit(models, rates, batches, _losses, _FIRST_STEPS, work / "speech/first.pt")
    others = talks_in(_for_training(clips.actions(work)), work, reader, _SHORTEST_LISTENING)
    examples.listeners = [lips for each in others for lips in _unheard(each, models["voice"])]
    fit(models, rates, batches, _losses, _SECOND_STEPS, work / "speech/second.pt")
    lips, _, powers, _ = batches[0]
    for name, input_name, example in (("voice", "powers", powers), ("lips", "lips", lips)):
        axes = {each: {0: "series", 1: "steps"} for each in (input_name, "logits", "codes")}
        onnx.save(exported(models[name], {input_name: example}, axes), output / f"{name}.onnx")


def _for_training(found: clips.Clips) -> clips.Clips:
    return {name: clip for name, clip in found.items() if not clips.is_held_out(name)}


def talks_in(found: clips.Clips, work: Path, reader: Path, shortest: int) -> list[Talk]:
    """Gives each stretch of at least so many steps in which a face is seen and there is sound."""
    lips, powers = measure_lips(found, work, reader), measure_sound(found, work)
    return [
        Talk(lips[name][run], powers[name][run])
        for name in found
        for run in runs(np.isfinite(lips[name][: len(powers[name]), 0]), shortest)
        if powers[name][run].any()
    ]


@torch.no_grad()
def _unheard(footage: Talk, voice: nn.Module) -> list[Array]:
    chances = voice.eval()(torch.from_numpy(footage.powers)[None])[0].sigmoid()
    is_quiet = functional.avg_pool1d(chances, 9, 1, 4)[0].numpy() < _NO_VOICE
    return [footage.lips[run] for run in runs(is_quiet, _SHORTEST_LISTENING)]


def _losses(models: nn.Module, batch: Batch) -> dict[str, Tensor]:
    lips, talking, powers, voiced = batch
    (talk_logits, seen), (voice_logits, heard) = models["lips"](lips), models["voice"](powers)
    seen, heard = seen[:PAIRS], heard[:PAIRS]
    swapped = _agreement(seen, heard)
    shifted = _agreement(seen, heard.roll(heard.shape[1] // 2, 1)).diagonal()
    is_own = torch.eye(PAIRS, dtype=torch.bool)
    wrong = functional.softplus(swapped[~is_own]).mean() + functional.softplus(shifted).mean()
    return {
        "talk": _balanced_loss(talk_logits, talking),
        "voice": _balanced_loss(voice_logits, voiced),
        "match": functional.softplus(-swapped.diagonal()).mean() + wrong / 2,
    }


def _agreement(seen: Tensor, heard: Tensor) -> Tensor:
    """Gives the log of the likelihood ratio that each of the lips makes each of the sounds."""
    sums = torch.stack([seen.flatten(1) @ heard.roll(int(lag), 1).flatten(1).T for lag in _LAGS], dim=2)
    return (sums + _LAG_PRIOR).logsumexp(2)


def _balanced_loss(logits: Tensor, truth: Tensor) -> Tensor:
    weights = truth / truth.sum() + (1 - truth) / (1 - truth).sum()
    return functional.binary_cross_entropy_with_logits(logits, truth, weights, reduction="sum") / 2
