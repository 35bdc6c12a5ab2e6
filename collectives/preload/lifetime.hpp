#pragma once

namespace collbench::preload {

// False until MPI has started with some COLLBENCH_ setting on some rank.
[[gnu::visibility("hidden")]] extern bool is_active;

// Around MPI_Init. The second is collective, and takes and returns its code.
void before_init();
int after_init(int code);

void before_finalize();

}  // namespace collbench::preload
