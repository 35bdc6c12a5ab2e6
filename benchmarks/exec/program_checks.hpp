#pragma once

#include <string>

namespace collbench {

// The program's path, from PATH or else the working folder, where mpirun also looks. Throws
// InputError if there is none, or if the loader would not put the preload into it.
std::string find_preloadable_program(const std::string& name);

}  // namespace collbench
