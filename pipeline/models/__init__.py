"""Fitted models: how they score rows, and how a dossier keeps them."""
