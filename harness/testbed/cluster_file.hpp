#pragma once

#include <string>

#include "harness/testbed/cluster.hpp"

namespace collbench {

// A reference cluster by name, or else a cluster file. Throws InputError.
Cluster load_cluster(const std::string& name_or_path);

// `path` is for messages, and names the cluster if the text does not. Throws InputError.
Cluster parse_cluster(const std::string& text, const std::string& path);
// One line that parse_cluster reads back, with the last node filled up.
std::string format_cluster(const Cluster& cluster);

}  // namespace collbench
