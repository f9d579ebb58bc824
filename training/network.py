"""The objectness network: MobileNetV3 with a motion branch and a light decoder."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

BACKBONE = "mobilenetv3_large_100.ra_in1k"


def _layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU())


def _double(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


class Objectness(nn.Module):
    """RGB and relative speed, both 0..1, to logits for subject and overlaid text at half size."""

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
        self.motion = nn.Sequential(_layer(1, 16, 4, 4), _layer(16, 32, 3, 2))
        self.motion_in = nn.Conv2d(32, 40, 1)
        nn.init.zeros_(self.motion_in.weight)
        nn.init.zeros_(self.motion_in.bias)
        self.motion16 = _layer(32, 32, 3, 2)
        self.context = nn.Conv2d(160, 160, 1)
        self.at32 = nn.Sequential(_layer(160, 96), _layer(96, 96, 1))
        self.side16, self.at16 = _layer(112 + 32, 96, 1), nn.Sequential(_layer(96, 64), _layer(64, 48, 1))
        self.side8, self.at8 = _layer(40 + 32, 48, 1), _layer(48, 32)
        self.side4, self.side2, self.at4 = _layer(24, 32, 1), _layer(16, 32, 2, 2), _layer(32, 16)
        self.coarse, self.fine = nn.Conv2d(48, 2, 1), nn.Conv2d(16, 8, 3, padding=1)

    def train(self, mode: bool = True) -> "Objectness":
        super().train(mode)
        self.to2.eval()
        self.to4.eval()
        return self

    def forward(self, image: Tensor, motion: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and a coarse version that only steadies training."""
        to8, to16, to32 = self.pretrained
        by2 = self.to2((image - self.mean) / self.std)
        by4 = self.to4(by2)
        moving = self.motion(motion)
        by8 = to8(by4)
        by16 = to16(by8 + self.motion_in(moving))
        by32 = to32(by16)
        up = self.at32(by32 + self.context(by32.mean((2, 3), keepdim=True)))
        up16 = self.at16(_double(up) + self.side16(torch.cat([by16, self.motion16(moving)], 1)))
        up = self.at8(_double(up16) + self.side8(torch.cat([by8, moving], 1)))
        up = self.at4(_double(up) + self.side4(by4) + self.side2(by2))
        return functional.pixel_shuffle(self.fine(up), 2), self.coarse(up16)
