"""Figures and reports from the files that collbench writes."""
