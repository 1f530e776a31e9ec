"""Networks by name, to and from stored models."""

from collections.abc import Callable
from typing import Any

import torch

from cellpheno.convnet.base import Network
from cellpheno.convnet.ning import Ning
from cellpheno.convnet.seung import CN1, CN2, CN2Plus
from cellpheno.convnet.unet import UNet
from cellpheno.convnet.unet3d import UNet3D
from cellpheno.errors import ContentError
from cellpheno.model import Model

ARCHITECTURES: dict[str, Callable[..., Network]] = {
    "unet": UNet,
    "ning": Ning,
    "unet3d": UNet3D,
    "cn1": CN1,
    "cn2": CN2,
    "cn2+": CN2Plus,
}


def new_network(settings: dict[str, Any]) -> Network:
    if (arch := settings["arch"]) not in ARCHITECTURES:
        raise ContentError(
            f"the architecture {arch!r} is unknown to this version; upgrade cellpheno"
        )
    return ARCHITECTURES[arch](settings["classes"], **settings.get("options", {}))


def network_of(model: Model) -> Network:
    network = new_network(model.settings)
    network.load_state_dict(
        {name: torch.tensor(model.weights[name]) for name in network.state_dict()}
    )
    return network


def model_of(network: Network, settings: dict[str, Any]) -> Model:
    weights = {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}
    return Model("convnet", settings, weights)
