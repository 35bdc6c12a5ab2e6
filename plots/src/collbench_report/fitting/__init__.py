"""Formulas in size and rank count, fitted to result rows."""
