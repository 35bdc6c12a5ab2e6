"""Winners, baselines and sweeps. Nothing here draws."""
