"""The trained baselines, by the name that a recipe gives as its `system`."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from ..configuration_hsan import HSANConfig
from ..errors import HSANError
from .att_at import AttAT
from .base import Network
from .bert_mrc import BertMRC
from .bidaf import BiDAF
from .cls import ClsClassifier
from .code import CoDE
from .gcnn import GCNN
from .hs2n import HS2N
from .lstm_attn import LSTMAttn
from .qanet import QANet
from .rmhan import RMHAN
from .ulgn import ULGN
from .urhat import URHAT

NETWORKS: dict[str, type[Network]] = {
    "cls": ClsClassifier,
    "bidaf": BiDAF,
    "qanet": QANet,
    "rmhan": RMHAN,
    "bert-mrc": BertMRC,
    "lstm-attn": LSTMAttn,
    "att-at": AttAT,
    "gcnn": GCNN,
    "ulgn": ULGN,
    "urhat": URHAT,
    "hs2n": HS2N,
    "code": CoDE,
}


def network_class(system: str) -> type[Network]:
    if system not in NETWORKS:
        raise HSANError(f"unknown system {system!r}: expected one of {', '.join(NETWORKS)}")
    return NETWORKS[system]


def network_settings(system: str, settings: Mapping[str, Any]) -> Network.Settings:
    kind = network_class(system).Settings
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        unknown = f"no such setting: {system} has {', '.join(kind.model_fields)}"
        problem = unknown if first["type"] == "extra_forbidden" else first["msg"].lower()
        raise HSANError(f"{'.'.join(map(str, ('network', *first['loc'])))}: {problem}") from None


def build_network(system: str, config: HSANConfig, settings: Mapping[str, Any]) -> Network:
    return network_class(system)(config, network_settings(system, settings))
