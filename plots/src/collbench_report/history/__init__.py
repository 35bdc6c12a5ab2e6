"""`collbench-report history`: the comparisons of many nights."""
