"""Making the models known to transformers' Auto classes."""

from transformers import AutoConfig, AutoModel
from transformers.pipelines import PIPELINE_REGISTRY

from ..configuration_hsan import TASK, HSANConfig
from ..modeling_hsan import HSANModel
from ..pipeline_hsan import EventFactualityPipeline

MODELS = {HSANConfig.model_type: HSANModel}


def register() -> None:
    for model_type, model in MODELS.items():
        AutoConfig.register(model_type, model.config_class, exist_ok=True)
        AutoModel.register(model.config_class, model, exist_ok=True)
    PIPELINE_REGISTRY.register_pipeline(TASK, EventFactualityPipeline, pt_model=AutoModel, type="text")
