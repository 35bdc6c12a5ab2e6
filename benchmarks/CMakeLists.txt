add_subdirectory(patterns)
