"""The objectness network: MobileNetV3 with branches for motion and memory, and two light decoders."""

from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

BACKBONE = "mobilenetv3_large_100.ra_in1k"


def layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU())


def _silent(inputs: int, outputs: int) -> nn.Conv2d:
    """Starts at zero, so that a new branch leaves the pretrained features as they are."""
    conv = nn.Conv2d(inputs, outputs, 1)
    nn.init.zeros_(conv.weight)
    nn.init.zeros_(conv.bias)
    return conv


def double(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


class _Depthwise(nn.Module):
    """Trains faster on a CPU, where gradients are slow for these kernels and through their strides."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.conv = conv.requires_grad_(False)

    def forward(self, features: Tensor) -> Tensor:
        conv, stride = self.conv, self.conv.stride[0]
        if not self.training:
            return conv(features)
        return functional.conv2d(features, conv.weight, None, 1, conv.padding, 1, conv.groups)[..., ::stride, ::stride]


class Logits(NamedTuple):
    maps: Tensor
    """Of the subject and of text, at half size."""
    coarse_maps: Tensor
    """The same at a sixteenth, which only steadies training."""
    faces: Tensor
    """For each cell of 8 pixels: that a face's centre is in it, the way to that centre, and the log of its size."""
    layout: Tensor
    """For each cell: that it is of a caption, of an inset, and of a screen."""
    attention: Tensor
    """At a quarter of the size, and up to a constant."""


class Objectness(nn.Module):
    """Takes RGB, relative speed and the map so far, all 0..1, and the person who is picked, if one is."""

    def __init__(self) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=True)
        blocks = backbone.blocks
        self.register_buffer("mean", torch.tensor(backbone.pretrained_cfg["mean"]).view(1, 3, 1, 1))
        self.register_buffer("std", torch.tensor(backbone.pretrained_cfg["std"]).view(1, 3, 1, 1))
        # The first stages find only edges and cost half the backward pass, so they stay frozen.
        self.to2 = nn.Sequential(backbone.conv_stem, backbone.bn1, blocks[0]).requires_grad_(False)
        self.to4 = blocks[1].requires_grad_(False)
        self.pretrained = nn.ModuleList([blocks[2], blocks[3:5], blocks[5]])
        for block in (block for stage in blocks[2:6] for block in stage):
            block.conv_dw = _Depthwise(block.conv_dw)
        self.motion = nn.Sequential(layer(1, 16, 4, 4), layer(16, 32, 3, 2))
        self.motion_in = _silent(32, 40)
        # The prior goes only through the deep stages: it may say which object, but not where its edges are.
        self.prior = nn.Sequential(nn.AvgPool2d(8), layer(1, 12), _silent(12, 40))
        self.pick = nn.Sequential(nn.AvgPool2d(8), nn.Conv2d(1, 12, 3, padding=1), nn.ReLU(), _silent(12, 40))
        self.motion16 = layer(32, 32, 3, 2)
        self.context = nn.Conv2d(160, 160, 1)
        self.at32 = nn.Sequential(layer(160, 96), layer(96, 96, 1))
        self.side16, self.at16 = layer(112 + 32, 96, 1), nn.Sequential(layer(96, 64), layer(64, 48, 1))
        self.side8, self.at8 = layer(40 + 32, 48, 1), layer(48, 32)
        self.side4, self.side2, self.at4 = layer(24, 32, 1), layer(16, 32, 2, 2), layer(32, 16)
        self.coarse, self.fine = nn.Conv2d(48, 2, 1), nn.Conv2d(16, 8, 3, padding=1)
        self.find32, self.find16, self.find8 = layer(160, 56, 1), layer(112 + 48, 56, 1), layer(40, 32, 1)
        self.find_at16, self.find_at8 = layer(56, 32), layer(32, 32)
        self.finds = nn.Conv2d(32, 11, 3, padding=1)
        nn.init.constant_(self.finds.bias[:1], -4)  # Few cells hold a face.
        nn.init.constant_(self.finds.bias[4:7], -3)

    def train(self, mode: bool = True) -> Objectness:
        super().train(mode)
        self.to2.eval()
        self.to4.eval()
        return self

    def forward(self, image: Tensor, motion: Tensor, prior: Tensor, pick: Tensor) -> Logits:
        to8, to16, to32 = self.pretrained
        by2 = self.to2((image - self.mean) / self.std)
        by4 = self.to4(by2)
        moving = self.motion(motion)
        by8 = to8(by4)
        by16 = to16(by8 + self.motion_in(moving) + self.prior(prior) + self.pick(pick))
        by32 = to32(by16)
        up = self.at32(by32 + self.context(by32.mean((2, 3), keepdim=True)))
        up16 = self.at16(double(up) + self.side16(torch.cat([by16, self.motion16(moving)], 1)))
        up = self.at8(double(up16) + self.side8(torch.cat([by8, moving], 1)))
        up = self.at4(double(up) + self.side4(by4) + self.side2(by2))
        maps = functional.pixel_shuffle(self.fine(up), 2)
        near = self.find_at16(double(self.find32(by32)) + self.find16(torch.cat([by16, up16], 1)))
        faces, layout, attention = self.finds(self.find_at8(double(near) + self.find8(by8))).split([4, 3, 4], 1)
        return Logits(maps, self.coarse(up16), faces, layout, functional.pixel_shuffle(attention, 2))
