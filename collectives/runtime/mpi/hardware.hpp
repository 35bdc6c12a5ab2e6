#pragma once

#include <string>

// What hwloc knows of this node. It is asked once, on first use.
namespace collbench {

// The cores that this rank may run on: "0-3,8".
std::string allowed_cores();

// The kernel's model name or, where it has none, the architecture and what tells its CPUs apart:
// "aarch64: implementer 0x41 part 0xd40".
std::string cpu_model();

// Whether a file's node kind, or CPU model, stands for the present one. Files may say "unknown"
// for any CPU that has no model name.
bool is_same_node_kind(const std::string& recorded, const std::string& present);

}  // namespace collbench
