"""Making the models known to transformers' Auto classes."""

from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from ..configuration_hsan import TASK
from ..modeling_hsan import HSANModel
from ..modeling_trucidator import TrucidatorModel
from ..pipeline_hsan import EventFactualityPipeline
from ..processing_hsan import HSANProcessor


def register() -> None:
    for model in HSANModel, TrucidatorModel:
        AutoConfig.register(model.config_class.model_type, model.config_class, exist_ok=True)
        AutoModel.register(model.config_class, model, exist_ok=True)
    AutoProcessor.register(HSANModel.config_class, HSANProcessor, exist_ok=True)
    PIPELINE_REGISTRY.register_pipeline(TASK, EventFactualityPipeline, pt_model=AutoModel, type="text")
