#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What each collective is. The checker, validation, bounds, selection and the command line all
// derive from these rows.
namespace collbench {

// Results are listed in this order.
enum class Collective : std::uint8_t {
  bcast,
  gather,
  gatherv,
  reduce,
  allreduce,
  alltoallv,
  barrier,
  scatter,
  allgather,
  alltoall,
  pingpong,
  overlap,
  scan,
};

// Whose blocks a receiver ends with.
enum class Sources : std::uint8_t { root, all, up_to_self };

// Who ends with data. The partner is the rank before the root.
enum class Receivers : std::uint8_t { root, all, partner, root_and_partner };

// What a source has.
enum class Input : std::uint8_t {
  // Only the news that it has arrived.
  nothing,
  // The same for all its receivers.
  one_block,
  block_per_receiver,
  // As block_per_receiver, with the sizes of Problem::traffic.
  counted_blocks,
};

// What a receiver makes of its sources' blocks.
enum class Output : std::uint8_t { in_rank_order, reduced };

// Whether a rank's input lies in its output buffer, as with MPI_IN_PLACE.
enum class InPlace : std::uint8_t { never, optional, always };

enum class Offered : std::uint8_t {
  // The library and the preload serve it, and `tune` and `run` take it unasked.
  everywhere,
  // `run` takes it unasked. No row joins these two groups, since --resume compares the lists.
  in_default_run,
  when_named,
};

struct CollectiveSpec {
  Collective collective;
  std::string_view name;
  Sources sources;
  Receivers receivers;
  Input input;
  Output output;
  InPlace in_place;
  // How often the data must pass through the network: twice where it is collected and then spread.
  int passes;
  Offered offered;
};

// clang-format off
inline constexpr auto collective_specs = std::to_array<CollectiveSpec>({
    {Collective::bcast, "bcast", Sources::root, Receivers::all,
     Input::one_block, Output::in_rank_order, InPlace::always, 1, Offered::everywhere},
    {Collective::gather, "gather", Sources::all, Receivers::root,
     Input::one_block, Output::in_rank_order, InPlace::optional, 1, Offered::everywhere},
    {Collective::gatherv, "gatherv", Sources::all, Receivers::root,
     Input::counted_blocks, Output::in_rank_order, InPlace::optional, 1, Offered::everywhere},
    {Collective::reduce, "reduce", Sources::all, Receivers::root,
     Input::one_block, Output::reduced, InPlace::optional, 1, Offered::everywhere},
    {Collective::allreduce, "allreduce", Sources::all, Receivers::all,
     Input::one_block, Output::reduced, InPlace::optional, 2, Offered::everywhere},
    {Collective::alltoallv, "alltoallv", Sources::all, Receivers::all,
     Input::counted_blocks, Output::in_rank_order, InPlace::optional, 1, Offered::everywhere},
    {Collective::barrier, "barrier", Sources::all, Receivers::all,
     Input::nothing, Output::in_rank_order, InPlace::never, 1, Offered::in_default_run},
    {Collective::scatter, "scatter", Sources::root, Receivers::all,
     Input::block_per_receiver, Output::in_rank_order, InPlace::never, 1, Offered::in_default_run},
    {Collective::allgather, "allgather", Sources::all, Receivers::all,
     Input::one_block, Output::in_rank_order, InPlace::optional, 1, Offered::in_default_run},
    {Collective::alltoall, "alltoall", Sources::all, Receivers::all,
     Input::block_per_receiver, Output::in_rank_order, InPlace::optional, 1,
     Offered::in_default_run},
    {Collective::pingpong, "pingpong", Sources::root, Receivers::root_and_partner,
     Input::one_block, Output::in_rank_order, InPlace::never, 1, Offered::in_default_run},
    {Collective::overlap, "overlap", Sources::root, Receivers::partner,
     Input::one_block, Output::in_rank_order, InPlace::never, 1, Offered::in_default_run},
    {Collective::scan, "scan", Sources::up_to_self, Receivers::all,
     Input::one_block, Output::reduced, InPlace::optional, 1, Offered::when_named},
});
// clang-format on

// For a table with a row for each collective, which must be indexed by it.
template <class Rows>
constexpr bool has_row_for_each_collective(const Rows& rows) {
  std::size_t index = 0;
  while (index < rows.size() && static_cast<std::size_t>(rows[index].collective) == index) {
    ++index;
  }
  return index == rows.size() && index == collective_specs.size();
}
static_assert(has_row_for_each_collective(collective_specs));

constexpr const CollectiveSpec& spec_of(Collective collective) {
  return collective_specs[static_cast<std::size_t>(collective)];
}

constexpr bool has_root(Collective collective) {
  const CollectiveSpec& spec = spec_of(collective);
  return spec.sources == Sources::root || spec.receivers != Receivers::all;
}
constexpr bool combines(Collective collective) {
  return spec_of(collective).output == Output::reduced;
}
constexpr bool has_traffic(Collective collective) {
  return spec_of(collective).input == Input::counted_blocks;
}
constexpr bool has_size(Collective collective) {
  return spec_of(collective).input != Input::nothing;
}
constexpr bool is_round_trip(Collective collective) {
  return spec_of(collective).receivers == Receivers::root_and_partner;
}
constexpr bool is_point_to_point(Collective collective) {
  return spec_of(collective).receivers == Receivers::partner || is_round_trip(collective);
}
constexpr bool is_in_library(Collective collective) {
  return spec_of(collective).offered == Offered::everywhere;
}

const std::vector<Collective>& all_collectives();
// What `run` and `predict` take when none is named.
const std::vector<Collective>& default_collectives();
const std::vector<Collective>& library_collectives();

std::string name_of(Collective collective);
// Throws InputError.
Collective parse_collective(std::string_view name);

template <class Value>
class ByCollective {
 public:
  Value& operator[](Collective collective) { return values_[static_cast<int>(collective)]; }
  const Value& operator[](Collective collective) const {
    return values_[static_cast<int>(collective)];
  }

 private:
  std::array<Value, collective_specs.size()> values_{};
};

}  // namespace collbench
