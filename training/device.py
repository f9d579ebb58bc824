"""Where the networks are trained: on a GPU if there is one."""

import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision() -> torch.autocast:
    return torch.autocast("cuda", torch.bfloat16, enabled=DEVICE.type == "cuda")
