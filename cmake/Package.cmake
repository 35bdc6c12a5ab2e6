# `cmake --install`: the program, the preload, and the library behind find_package(collbench).
include(CMakePackageConfigHelpers)

# Always lib/, as in the build folder: the program looks there for the simulator's module.
set(package_folder lib/cmake/collbench)
install(TARGETS collbench collbench-application collbench_preload collbench_yield
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS collbench_library EXPORT collbench_targets
        LIBRARY DESTINATION lib INCLUDES DESTINATION include)
# Otherwise CMake pads their search path with an empty entry, which means the working folder.
set_target_properties(collbench collbench-application collbench_preload collbench_library
                      PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/collectives/api/include/ DESTINATION include)
install(EXPORT collbench_targets NAMESPACE collbench:: FILE collbench-targets.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/collbench-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/collbench-config.cmake
              ${PROJECT_BINARY_DIR}/collbench-config-version.cmake
        DESTINATION ${package_folder})

# The module is defined at the end of the directory.
function(collbench_install_sim_module)
  if(TARGET collbench_sim)
    install(TARGETS collbench_sim LIBRARY DESTINATION lib OPTIONAL)
  endif()
endfunction()
cmake_language(DEFER CALL collbench_install_sim_module)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/collbench)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/collbench OPTIONAL)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/collbench RENAME copyright)

cmake_language(DEFER CALL include ${PROJECT_SOURCE_DIR}/cmake/Archives.cmake)
