"""Readers for result, sample, metadata, timeline and explain files."""
