collbench_layer(patterns FOLDERS . LINKS collbench_schedule)
collbench_tests(patterns tests LINKS collbench_patterns collbench_trace)
