file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(collbench_preload SHARED ${sources})
target_link_libraries(collbench_preload PRIVATE collbench_engine)
collbench_exports(collbench_preload)
