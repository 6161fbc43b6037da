"""Grids to sequences and back. Nothing here imports torch."""

from gridseq.orders.catalog import ORDERS, Order
from gridseq.orders.plans import is_invariant, reading_plan, register_order
from gridseq.orders.reshape import flatten, unflatten

__all__ = [
    "ORDERS",
    "Order",
    "flatten",
    "is_invariant",
    "reading_plan",
    "register_order",
    "unflatten",
]
