#pragma once

namespace collbench::preload {

// False until MPI has started with some COLLBENCH_ setting on some rank.
[[gnu::visibility("hidden")]] extern bool is_active;

}  // namespace collbench::preload
