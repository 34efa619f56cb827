"""Concentrations from plate-reader absorbances."""
