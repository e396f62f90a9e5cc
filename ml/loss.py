import torch
from torch import Tensor
from torch.nn import functional


def cross_entropies(logits: Tensor, labels: Tensor) -> Tensor:
    """One per exam and finding, and 0 where the label is masked."""
    each = functional.binary_cross_entropy_with_logits(
        logits.float(), labels.clamp(min=0), reduction="none"
    )
    return each * (labels >= 0)


def mean_loss(entropies: Tensor, labels: Tensor, weighted: bool) -> Tensor:
    """The mean over known labels. Wang et al. weight by (P+N)/P and (P+N)/N within the batch."""
    known = (labels >= 0).sum().clamp(min=1)
    if weighted:
        positives, negatives = (labels == 1).sum().clamp(min=1), (labels == 0).sum().clamp(min=1)
        entropies = entropies * torch.where(labels == 1, known / positives, known / negatives)
    return entropies.sum() / known
