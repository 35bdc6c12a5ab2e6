#include "collectives/calibration/protocol_probes.hpp"

#include <algorithm>

#include "collectives/calibration/probes.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

// Apart from those of the other probes, whose ranks may still be at work.
enum ProtocolTag { bulk = 16, word };

// Both ranks run the same code, and the sender's findings count.
class ProtocolProbe {
 public:
  ProtocolProbe(const Communicator& ranks, Rank sender, Rank receiver, const Path& path)
      : ranks_{ranks},
        sends_{ranks.rank() == sender},
        peer_{sends_ ? receiver : sender},
        path_{path},
        data_(largest_probe) {}

  Protocol run(Effort effort) {
    Protocol found{.eager_limit = eager_limit(effort == Effort::quick ? 16 : 512)};
    const Bytes size = std::min(std::max(2 * found.eager_limit, 128 * KiB), largest_probe);
    found.sent_ahead = sends_ahead(found.eager_limit, size) ? found.eager_limit : 0;
    if (effort == Effort::quick) {
      return found;
    }
    found.needs_sender = stalls_while_computing(sends_, size);
    found.needs_receiver = stalls_while_computing(!sends_, size);
    found.buffer = buffer(found.eager_limit);
    return found;
  }

 private:
  // Also a meeting: neither returns before the other has come.
  std::int64_t exchange(std::int64_t mine) const {
    std::int64_t theirs = 0;
    check_mpi(PMPI_Sendrecv(&mine, 1, MPI_INT64_T, peer_, word, &theirs, 1, MPI_INT64_T, peer_,
                            word, ranks_.handle(), MPI_STATUS_IGNORE));
    return theirs;
  }
  void meet() const { exchange(0); }
  std::int64_t senders(std::int64_t mine) const {
    const std::int64_t theirs = exchange(mine);
    return sends_ ? mine : theirs;
  }

  MPI_Request post(Bytes size, decltype(&PMPI_Isend) send = PMPI_Isend) {
    MPI_Request request = MPI_REQUEST_NULL;
    const int count = to_count(size);
    check_mpi(
        sends_ ? send(data_.data(), count, MPI_BYTE, peer_, bulk, ranks_.handle(), &request)
               : PMPI_Irecv(data_.data(), count, MPI_BYTE, peer_, bulk, ranks_.handle(), &request));
    return request;
  }
  static void wait(MPI_Request request) { check_mpi(PMPI_Wait(&request, MPI_STATUS_IGNORE)); }

  // Several times what a message takes, even if a rank loses its core for a moment.
  Time ample_for(Bytes size) const {
    return 2ms + 8 * path_.latency + 2 * path_.rate.time_for(size);
  }

  // Whether the send ends before its receive has been posted.
  bool is_eager(Bytes size) {
    meet();
    int done = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    if (sends_) {
      request = post(size);
      for (const Time deadline = now() + ample_for(size); done == 0 && now() < deadline;) {
        check_mpi(PMPI_Test(&request, &done, MPI_STATUS_IGNORE));
      }
    }
    const bool was_done = senders(done) != 0;
    wait(sends_ ? request : post(size));
    return was_done;
  }

  // To 1 part in so many. A size that seems not to be eager gets a second try: noise only delays.
  Bytes eager_limit(int parts) {
    const auto passes = [&](Bytes size) { return is_eager(size) || is_eager(size); };
    Bytes high = 64;
    while (high <= largest_probe / 2 && passes(high)) {
      high *= 2;
    }
    Bytes low = high == 64 ? 0 : high / 2;
    for (const Bytes resolution = std::max(high / parts, Bytes{8}); high - low > resolution;) {
      const Bytes middle = (low + high) / 2;
      (passes(middle) ? low : high) = middle;
    }
    return low;
  }

  // How long a word takes that follows a message whose receive is not yet posted.
  Time delay_behind(Bytes size) {
    Time best = Time::max();
    for (int i = 0; i < 3; ++i) {
      meet();
      const Time start = now();
      MPI_Request request = sends_ ? post(size) : MPI_REQUEST_NULL;
      meet();
      meet();
      best = std::min(best, now() - start);
      wait(sends_ ? request : post(size));
    }
    return best;
  }

  bool sends_ahead(Bytes eager_limit, Bytes long_size) {
    const Time of_nothing = delay_behind(0);
    const Time of_eager = delay_behind(eager_limit);
    const Time of_long = delay_behind(long_size);
    return senders(of_long - of_nothing > (of_eager - of_nothing) / 2 ? 1 : 0) != 0;
  }

  // One end posts its half and computes. Must the other wait for that to end?
  bool stalls_while_computing(bool computes, Bytes size) {
    const Time span = ample_for(size);
    Time best = Time::max();
    for (int i = 0; i < 3; ++i) {
      meet();
      const Time start = now();
      // The computing end must have left MPI before anything reaches it.
      spin_until(computes ? start : start + span / 2);
      MPI_Request request = post(size, PMPI_Issend);
      spin_until(computes ? start + 2 * span : start);
      wait(request);
      best = std::min(best, now() - start);
    }
    const Time theirs{exchange(best.count())};
    return (computes ? theirs : best) > span * 7 / 4;
  }

  // What is still under way when a long send returns.
  Bytes buffer(Bytes eager_limit) {
    const Bytes size =
        std::min(std::max(path_.rate.bytes_in(20ms), 4 * eager_limit), largest_probe);
    std::vector<Bytes> left(3);
    for (Bytes& bytes : left) {
      meet();
      wait(post(size));
      const Time returned = now();
      meet();
      bytes = std::min(size, path_.rate.bytes_in(now() - returned));
    }
    std::ranges::sort(left);
    // Less than this is the last word's own time.
    return left[1] > std::max(size / 8, path_.rate.bytes_in(4 * path_.latency)) ? left[1] : 0;
  }

  const Communicator& ranks_;
  bool sends_;
  Rank peer_;
  Path path_;
  std::vector<std::byte> data_;
};

}  // namespace

Protocol probe_protocol(const Communicator& ranks, Rank sender, Rank receiver, const Path& path,
                        Effort effort) {
  // SimGrid moves messages by itself, and polling it for milliseconds would take minutes.
  if (time_is_simulated()) {
    return {.needs_sender = false, .needs_receiver = false};
  }
  Protocol found;
  if (ranks.rank() == sender || ranks.rank() == receiver) {
    found = ProtocolProbe{ranks, sender, receiver, path}.run(effort);
  }
  rest_until_all_arrive(ranks);
  return ranks.broadcast(found, sender);
}

}  // namespace collbench
