#include "collectives/algorithms/alltoallv/paced.hpp"

#include "collectives/algorithms/catalogue/families.hpp"

namespace collbench {

std::vector<Algorithm> paced_algorithms() {
  constexpr auto collective = Collective::alltoallv;
  // Fits, with headers and acknowledgements, in the 64 KiB that shallow switches give a port.
  constexpr Bytes queue = 48 * KiB;
  constexpr Needs everything{.speeds = true, .all_counts = true};
  return {
      {collective,
       "delay",
       "Pieces wait for planned times at which both of their ports are free",
       delay_alltoallv,
       {.segment = usual_segment, .pace = 100, .queue = queue},
       everything},
      {collective,
       "delay-off",
       "The pieces of delay in the same order, without any waiting",
       delay_off_alltoallv,
       {.segment = usual_segment},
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
       {.segment = usual_segment, .queue = queue}},
  };
}

}  // namespace collbench
