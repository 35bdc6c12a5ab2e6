file(GLOB sources CONFIGURE_DEPENDS *.cpp tracing/*.cpp)
add_library(collbench_preload SHARED ${sources})
target_link_libraries(collbench_preload PRIVATE collbench_engine collbench_trace ${CMAKE_DL_LIBS})
# Without this symbol the flags are those of the precompiled headers.
set_target_properties(collbench_preload PROPERTIES DEFINE_SYMBOL "")
target_precompile_headers(collbench_preload REUSE_FROM layer_headers)
collbench_exports(collbench_preload)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/programs ${PROJECT_BINARY_DIR}/examples)
