add_subdirectory(patterns)

add_subdirectory(planning)
