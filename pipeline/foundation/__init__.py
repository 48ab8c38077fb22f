"""TabICL and TabPFN, as embedders and as direct scorers. Only the family modules import torch."""
