#pragma once

namespace collbench::preload {

// False until MPI has started with some COLLBENCH_ setting on some rank.
[[gnu::visibility("hidden")]] extern bool is_active;

// Whether calls are being traced, profiled or timed for the report.
[[gnu::visibility("hidden")]] extern bool is_observed;

}  // namespace collbench::preload
