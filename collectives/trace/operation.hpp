#pragma once

#include <algorithm>
#include <optional>

#include "collectives/schedule/collective.hpp"

// The collective calls that a trace can hold.
namespace collbench::trace {

// A blocking collective, or the making of a communicator.
struct Operation {
  constexpr Operation(Collective called = Collective::barrier, bool is_making = false)
      : makes_communicator{is_making}, collective{called} {}

  bool makes_communicator;
  Collective collective;

  auto operator<=>(const Operation&) const = default;
};

// MPI_Comm_dup, MPI_Comm_split and the like, on the parent, whose members must agree on a number.
inline constexpr Operation new_communicator{Collective::allreduce, /*is_making=*/true};

// Its word in the file.
constexpr std::string_view word_of(Operation operation) {
  return operation.makes_communicator ? "new_communicator" : spec_of(operation.collective).name;
}

constexpr std::optional<Operation> operation_named(std::string_view word) {
  if (word == word_of(new_communicator)) {
    return new_communicator;
  }
  const auto row = std::ranges::find(collective_specs, word, &CollectiveSpec::name);
  if (row == collective_specs.end() || is_point_to_point(row->collective)) {
    return std::nullopt;
  }
  return row->collective;
}

// Each member's line lists what it sends to whom.
constexpr bool has_rows(Operation operation) {
  return has_traffic(operation.collective) && !has_root(operation.collective);
}

// Each member's line has the size of its own block, and these may differ.
constexpr bool has_blocks(Operation operation) {
  return is_irregular(operation.collective) && !has_rows(operation);
}

}  // namespace collbench::trace
