#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace collbench {

// Why a call went to the MPI library. A new reason needs a value here and its words below.
enum class PassReason : std::uint8_t {
  not_steered,
  library_chosen,
  unsupported,
  not_worth_a_plan,
  counts_not_compared,
  arguments,
  device_buffers,
};

// In the same order. Each follows "N because" in the report.
inline constexpr auto pass_reason_texts = std::to_array<std::string_view>({
    "nothing of ours was asked for or applies to the communicator",
    "the rules or the model chose the library",
    "the chosen variant cannot serve them",
    "they repeat too rarely to pay for a plan",
    "recent counts led to no plan of ours",
    "of their datatypes, operation or arguments",
    "a buffer is on a GPU",
});

}  // namespace collbench
