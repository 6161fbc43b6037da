"""Codecs: users' values to tensors and back."""

from gridseq.models.codecs.base import END, FILL, FIRST_SYMBOL, PAD, Batch, Codec
from gridseq.registry import Registry

__all__ = ["CODECS", "END", "FILL", "FIRST_SYMBOL", "PAD", "Batch", "Codec"]

CODECS: Registry[type[Codec]] = Registry(
    "codec",
    {
        "text": "gridseq.models.codecs.text:TextCodec",
        "story": "gridseq.models.codecs.story:StoryCodec",
        "matrix": "gridseq.models.codecs.matrix:MatrixCodec",
        "cells": "gridseq.models.codecs.cells:CellsCodec",
    },
)
