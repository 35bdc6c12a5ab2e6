# collbench_unity(TARGET LAYER source...)
# With COLLBENCH_UNITY, compiles a layer's sources in a few large units, so that the templates that
# they share are compiled once. A private name must therefore be unique within its layer.
function(collbench_unity target layer)
  if(NOT COLLBENCH_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # Larger units would leave the other cores idle.
  set(max_sources 48)
  list(LENGTH ARGN count)
  math(EXPR units "(${count} + ${max_sources} - 1) / ${max_sources}")
  set(index 0)
  foreach(source ${ARGN})
    math(EXPR unit "${index} * ${units} / ${count}")
    math(EXPR index "${index} + 1")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${layer}_${unit})
  endforeach()
endfunction()
