"""Networks by name, to and from stored models."""

from typing import Any

import torch

from cellpheno.convnet.unet import UNet
from cellpheno.errors import ContentError
from cellpheno.model import Model

Network = UNet
ARCHITECTURES = {"unet": UNet}


def new_network(arch: str, classes: int) -> Network:
    if arch not in ARCHITECTURES:
        raise ContentError(
            f"the architecture {arch!r} is unknown to this version; upgrade cellpheno"
        )
    return ARCHITECTURES[arch](classes)


def network_of(model: Model) -> Network:
    network = new_network(model.settings["arch"], model.settings["classes"])
    network.load_state_dict(
        {name: torch.tensor(model.weights[name]) for name in network.state_dict()}
    )
    return network


def model_of(network: Network, settings: dict[str, Any]) -> Model:
    weights = {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}
    return Model("convnet", settings, weights)
