"""Comparisons across orders, recipes and seeds."""
