#include "collectives/algorithms/alltoallv/paced.hpp"

#include "collectives/algorithms/catalogue/families.hpp"

namespace collbench {

std::vector<Algorithm> paced_algorithms() {
  constexpr auto collective = Collective::alltoallv;
  constexpr Bytes segment = 16 * KiB;
  // Fits, with headers and acknowledgements, in the 64 KiB that shallow switches give a port.
  constexpr Bytes queue = 48 * KiB;
  constexpr Needs everything{.speeds = true, .all_counts = true};
  return {
      {collective,
       "delay",
       "Pieces wait for planned times at which both of their ports are free",
       delay_alltoallv,
       {.segment = segment, .pace = 100, .queue = queue},
       everything},
      {collective,
       "delay-off",
       "The pieces of delay in the same order, without any waiting",
       delay_off_alltoallv,
       {.segment = segment},
       everything},
      {collective,
       "phases",
       "Conflict-free phases, largest blocks first, with barriers between",
       phases_alltoallv,
       {},
       {.all_counts = true}},
      {collective,
       "backoff",
       "A random pause before each send",
       backoff_alltoallv,
       {.gap = 0},
       {.speeds = true}},
      {collective,
       "fixed-gap",
       "The same pause between all sends",
       fixed_gap_alltoallv,
       {.gap = 0},
       {.speeds = true}},
      {collective,
       "receiver-driven",
       "Receivers ask for pieces, a queue's worth at a time",
       receiver_driven_alltoallv,
       {.segment = segment, .queue = queue}},
  };
}

}  // namespace collbench
