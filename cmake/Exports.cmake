# collbench_exports(TARGET)
# Makes a shared library show only what exports.map in the current folder lists.
function(collbench_exports target)
  set(list ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${list}" LINKER:--gc-sections)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${list})
endfunction()
