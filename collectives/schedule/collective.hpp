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
  exscan,
  scatterv,
  allgatherv,
  alltoallw,
  reduce_scatter,
  reduce_scatter_block,
  neighbor_allgather,
  neighbor_allgatherv,
  neighbor_alltoall,
  neighbor_alltoallv,
  neighbor_alltoallw,
  bandwidth,
  bibandwidth,
};

// Whose blocks a receiver ends with.
enum class Sources : std::uint8_t {
  root,
  all,
  up_to_self,
  before_self,
  // Those from which Problem::traffic leads to it.
  neighbours,
  // The root's for the partner, and the partner's for the root.
  other_end,
};

// Who ends with data. The partner is the rank before the root.
enum class Receivers : std::uint8_t { root, all, partner, root_and_partner };

// What a source has.
enum class Input : std::uint8_t {
  // Only the news that it has arrived.
  nothing,
  // The same for all its receivers.
  one_block,
  block_per_receiver,
};

enum class Sizes : std::uint8_t {
  equal,
  // A count for each rank: of the one block that it gives, or else of the block that it ends with.
  by_rank,
  // A count for each sender and receiver.
  by_pair,
};

// What a receiver makes of its sources' blocks.
enum class Output : std::uint8_t { in_rank_order, reduced };

// Whether a rank's input lies in its output buffer, as with MPI_IN_PLACE.
enum class InPlace : std::uint8_t {
  never,
  optional,
  always,
  // The root may do without an output, and leave its own block in its input.
  root_keeps_its_block,
};

// The time that a result row gives, as OSU and IMB do.
enum class Reported : std::uint8_t { whole_call, half_a_round_trip, one_message_of_a_window };

enum class Offered : std::uint8_t {
  // `tune` and `run` take it unasked, and a tuning file of version 1 steers it.
  everywhere,
  // `run` takes it unasked. No row joins these two groups, since --resume compares the lists.
  in_default_run,
  when_named,
};

// The defaults describe MPI_Allgather.
struct CollectiveSpec {
  Collective collective;
  std::string_view name;
  Sources sources = Sources::all;
  Receivers receivers = Receivers::all;
  Input input = Input::one_block;
  Sizes sizes = Sizes::equal;
  Output output = Output::in_rank_order;
  InPlace in_place = InPlace::optional;
  // How often the data must pass through the network: twice where it is collected and then spread.
  int passes = 1;
  // Each block has its own datatype, and its displacement counts bytes.
  bool has_type_per_block = false;
  Reported reported = Reported::whole_call;
  Offered offered = Offered::when_named;
  // The library and the preload serve it.
  bool is_served = offered == Offered::everywhere;
};

// clang-format off
inline constexpr auto collective_specs = std::to_array<CollectiveSpec>({
    {.collective = Collective::bcast, .name = "bcast", .sources = Sources::root,
     .in_place = InPlace::always, .offered = Offered::everywhere},
    {.collective = Collective::gather, .name = "gather", .receivers = Receivers::root,
     .offered = Offered::everywhere},
    {.collective = Collective::gatherv, .name = "gatherv", .receivers = Receivers::root,
     .sizes = Sizes::by_pair, .offered = Offered::everywhere},
    {.collective = Collective::reduce, .name = "reduce", .receivers = Receivers::root,
     .output = Output::reduced, .offered = Offered::everywhere},
    {.collective = Collective::allreduce, .name = "allreduce", .output = Output::reduced,
     .passes = 2, .offered = Offered::everywhere},
    {.collective = Collective::alltoallv, .name = "alltoallv", .input = Input::block_per_receiver,
     .sizes = Sizes::by_pair, .offered = Offered::everywhere},
    {.collective = Collective::barrier, .name = "barrier", .input = Input::nothing,
     .in_place = InPlace::never, .offered = Offered::in_default_run},
    {.collective = Collective::scatter, .name = "scatter", .sources = Sources::root,
     .input = Input::block_per_receiver, .in_place = InPlace::root_keeps_its_block,
     .offered = Offered::in_default_run, .is_served = true},
    {.collective = Collective::allgather, .name = "allgather", .offered = Offered::in_default_run,
     .is_served = true},
    {.collective = Collective::alltoall, .name = "alltoall", .input = Input::block_per_receiver,
     .offered = Offered::in_default_run, .is_served = true},
    {.collective = Collective::pingpong, .name = "pingpong", .sources = Sources::root,
     .receivers = Receivers::root_and_partner, .in_place = InPlace::never,
     .reported = Reported::half_a_round_trip, .offered = Offered::in_default_run},
    {.collective = Collective::overlap, .name = "overlap", .sources = Sources::root,
     .receivers = Receivers::partner, .in_place = InPlace::never,
     .offered = Offered::in_default_run},
    {.collective = Collective::scan, .name = "scan", .sources = Sources::up_to_self,
     .output = Output::reduced},
    {.collective = Collective::exscan, .name = "exscan", .sources = Sources::before_self,
     .output = Output::reduced},
    {.collective = Collective::scatterv, .name = "scatterv", .sources = Sources::root,
     .input = Input::block_per_receiver, .sizes = Sizes::by_pair,
     .in_place = InPlace::root_keeps_its_block, .is_served = true},
    {.collective = Collective::allgatherv, .name = "allgatherv", .sizes = Sizes::by_rank,
     .is_served = true},
    {.collective = Collective::alltoallw, .name = "alltoallw", .input = Input::block_per_receiver,
     .sizes = Sizes::by_pair, .has_type_per_block = true, .is_served = true},
    {.collective = Collective::reduce_scatter, .name = "reduce_scatter",
     .input = Input::block_per_receiver, .sizes = Sizes::by_rank, .output = Output::reduced,
     .is_served = true},
    {.collective = Collective::reduce_scatter_block, .name = "reduce_scatter_block",
     .input = Input::block_per_receiver, .output = Output::reduced, .is_served = true},
    {.collective = Collective::neighbor_allgather, .name = "neighbor_allgather",
     .sources = Sources::neighbours, .in_place = InPlace::never},
    {.collective = Collective::neighbor_allgatherv, .name = "neighbor_allgatherv",
     .sources = Sources::neighbours, .sizes = Sizes::by_rank, .in_place = InPlace::never},
    {.collective = Collective::neighbor_alltoall, .name = "neighbor_alltoall",
     .sources = Sources::neighbours, .input = Input::block_per_receiver,
     .in_place = InPlace::never},
    {.collective = Collective::neighbor_alltoallv, .name = "neighbor_alltoallv",
     .sources = Sources::neighbours, .input = Input::block_per_receiver, .sizes = Sizes::by_pair,
     .in_place = InPlace::never},
    {.collective = Collective::neighbor_alltoallw, .name = "neighbor_alltoallw",
     .sources = Sources::neighbours, .input = Input::block_per_receiver, .sizes = Sizes::by_pair,
     .in_place = InPlace::never, .has_type_per_block = true},
    {.collective = Collective::bandwidth, .name = "bandwidth", .sources = Sources::root,
     .receivers = Receivers::partner, .in_place = InPlace::never,
     .reported = Reported::one_message_of_a_window},
    {.collective = Collective::bibandwidth, .name = "bibandwidth", .sources = Sources::other_end,
     .receivers = Receivers::root_and_partner, .in_place = InPlace::never,
     .reported = Reported::one_message_of_a_window},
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
constexpr bool is_neighbourhood(Collective collective) {
  return spec_of(collective).sources == Sources::neighbours;
}
// Its sizes are in Problem::traffic, of which MPI tells a rank only its own row and column.
constexpr bool has_traffic(Collective collective) {
  return spec_of(collective).sizes == Sizes::by_pair || is_neighbourhood(collective);
}
// Its sizes are in Problem::shares, which MPI tells every rank.
constexpr bool has_shares(Collective collective) {
  return spec_of(collective).sizes == Sizes::by_rank && !is_neighbourhood(collective);
}
constexpr bool is_irregular(Collective collective) {
  return has_traffic(collective) || has_shares(collective);
}
constexpr bool has_size(Collective collective) {
  return spec_of(collective).input != Input::nothing;
}
constexpr bool is_round_trip(Collective collective) {
  return spec_of(collective).reported == Reported::half_a_round_trip;
}
constexpr bool is_windowed(Collective collective) {
  return spec_of(collective).reported == Reported::one_message_of_a_window;
}
constexpr bool is_point_to_point(Collective collective) {
  const Receivers receivers = spec_of(collective).receivers;
  return receivers == Receivers::partner || receivers == Receivers::root_and_partner;
}
constexpr bool is_in_library(Collective collective) {
  return spec_of(collective).is_served;
}

const std::vector<Collective>& all_collectives();
// What `run` and `predict` take when none is named.
const std::vector<Collective>& default_collectives();
// What `tune` takes when none is named.
const std::vector<Collective>& default_tuned_collectives();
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
