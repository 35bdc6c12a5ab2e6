"""Chooses the figures, renders them and writes the page."""
