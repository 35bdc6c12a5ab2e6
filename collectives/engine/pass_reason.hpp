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
  not_paid_for,
  not_calibrated,
  dear_arguments,
  rounding,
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
    "too few have come to pay for setting up and choosing",
    "the run has been too short to pay for measuring the speeds",
    "inspecting and packing their arguments would cost more than it gains",
    "a reduction that began with the library stays there, to keep its bits",
});

}  // namespace collbench
