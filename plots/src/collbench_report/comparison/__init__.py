"""`collbench-report compare`: are the new launches slower than the old ones?"""
