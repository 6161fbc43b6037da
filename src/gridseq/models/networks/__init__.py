"""Networks: tensors to tensors, behind one interface."""

from gridseq.models.networks.base import Network
from gridseq.registry import Registry

__all__ = ["NETWORKS", "Network", "register_network"]

NETWORKS: Registry[type[Network]] = Registry(
    "network",
    {
        "transformer": "gridseq.models.networks.transformer:Transformer",
        "looped": "gridseq.models.networks.looped:LoopedNetwork",
        "grid-scan": "gridseq.models.networks.columns:ScanNetwork",
        "grid-conv": "gridseq.models.networks.columns:ConvNetwork",
        "formula-loop": "gridseq.models.networks.formulas:FormulaNetwork",
        "recurrent": "gridseq.models.networks.recurrent:RecurrentNetwork",
        "sentence-loop": "gridseq.models.networks.labels:SentenceLabeller",
        "grid-label": "gridseq.models.networks.labels:GridLabeller",
        "recurrent-label": "gridseq.models.networks.labels:RecurrentLabeller",
        "transformer-label": "gridseq.models.networks.labels:TransformerLabeller",
        "textcnn-label": "gridseq.models.networks.labels:TextCNNLabeller",
    },
)


def register_network(name: str, network: type[Network]) -> None:
    """Make `network` available to recipes. Call it again before loading a model that uses it."""
    NETWORKS.add(name, network)
