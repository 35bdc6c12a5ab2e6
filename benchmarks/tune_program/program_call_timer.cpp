#include "benchmarks/tune_program/program_call_timer.hpp"

#include <algorithm>
#include <deque>

#include "collectives/engine/policy.hpp"
#include "collectives/engine/registry.hpp"
#include "collectives/runtime/native/packed_arguments.hpp"
#include "harness/validation/workload.hpp"

namespace collbench {
namespace {

// More patterns than the engine remembers, and too few bytes to matter.
constexpr int max_added_bytes = 61;

using OwnedComm = Owned<MPI_Comm, PMPI_Comm_free>;

std::size_t place_in(const CommunicatorSet& set, Rank rank) {
  const auto has_rank = [&](const auto& members) { return std::ranges::count(members, rank) > 0; };
  return std::ranges::find_if(set, has_rank) - set.begin();
}

OwnedComm join_own(const CommunicatorSet& set, std::size_t own, const Communicator& ranks) {
  const auto position =
      own < set.size() ? std::ranges::find(set[own], ranks.rank()) - set[own].begin() : 0;
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(
      PMPI_Comm_split(ranks.handle(), static_cast<int>(own), static_cast<int>(position), &part));
  return OwnedComm{part};
}

Reduction reduction_for(const Problem& problem) {
  if (!problem.commutative) {
    return {"int", "noncommutative"};
  }
  const Bytes size = problem.element_size;
  return {size == 1   ? "char"
          : size == 2 ? "short"
          : size == 4 ? "float"
                      : "double",
          size > 2 ? "sum" : "max"};
}

// The engine must not meet these counts again, as it would not in the program.
Problem with_other_counts(Problem problem, int added) {
  if (problem.traffic) {
    std::vector<Transfer> transfers = problem.traffic->transfers();
    for (Transfer& transfer : transfers) {
      transfer.size += added;
    }
    problem.traffic = std::make_shared<Traffic>(problem.ranks, std::move(transfers));
  }
  return problem;
}

// PackedArguments fills in every field, and the engine reads a call as the wrappers make it.
Arguments as_wrapped(Arguments call) {
  const auto keep_lists = [&](Side& side, bool has_lists) {
    side.counts = has_lists ? side.counts : nullptr;
    side.displacements = has_lists && !combines(call.collective) ? side.displacements : nullptr;
    side.types = spec_of(call.collective).has_type_per_block ? side.types : nullptr;
  };
  keep_lists(call.send, sends_a_block_per_peer(call.collective));
  keep_lists(call.receive, receives_a_block_per_peer(call.collective));
  if (combines(call.collective)) {
    const void* const output = call.receive.buffer;
    call.receive = call.send;
    call.receive.buffer = output;
  }
  return call;
}

}  // namespace

// This rank's part of a sequence, with buffers of its own for each call.
class ProgramCallTimer::LoadedSequence final : public Runnable {
 public:
  LoadedSequence(const Communicator& group, bool is_separated)
      : group_{group}, is_separated_{is_separated} {}

  void add(const Problem& problem, const Reduction& reduction) {
    const Workload& workload = workloads_.emplace_back(problem, group_.rank(), reduction);
    calls_.push_back(as_wrapped(lists_.emplace_back(problem, group_).for_call(workload.call())));
  }

  void make_ready(Engine& engine) {
    engine_ = &engine;
    std::ranges::for_each(workloads_, &Workload::refill);
  }

  void run(const Call& /*unused*/) override {
    for (const Arguments& call : calls_) {
      if (is_separated_ && &call != calls_.data()) {
        group_.barrier();
      }
      check_mpi(complete(engine_->call(call), *engine_, [&] { return call_library(call); }));
    }
  }

  std::string find_fault() const {
    for (const Workload& workload : workloads_) {
      if (std::string fault = workload.find_fault(); !fault.empty()) {
        return fault;
      }
    }
    return "";
  }

 private:
  const Communicator& group_;
  bool is_separated_;
  Engine* engine_ = nullptr;
  std::deque<Workload> workloads_;
  std::deque<PackedArguments> lists_;
  std::vector<Arguments> calls_;
};

ProgramCallTimer::ProgramCallTimer(const ProgramCell& cell, const Tuning& tuning, Sampler& sampler)
    : cell_{cell},
      tuning_{tuning},
      sampler_{sampler},
      set_{tuning.communicators[*cell.scope.communicators - 1]},
      own_{place_in(set_, sampler.ranks().rank())},
      group_{Communicator::duplicate(join_own(set_, own_, sampler.ranks()).get())},
      reduction_{reduction_for(cell.typical_call)} {}

ProgramCallTimer::~ProgramCallTimer() = default;

std::unique_ptr<Engine> ProgramCallTimer::engine_for(const std::string& variant) const {
  auto engine = std::make_unique<Engine>(group_.handle());
  if (own_ < set_.size()) {
    Tuning tuning = tuning_;
    tuning.steers = {cell_.scope.collective};
    tuning.rules = {cell_.scope};
    tuning.rules[0].variant = variant;
    engine->follow(std::make_shared<Policy>(std::move(tuning)), set_[own_]);
  }
  return engine;
}

void ProgramCallTimer::load_sequences() {
  sequences_.clear();
  for (const CallSequence& sequence : cell_.sequences) {
    sequences_.push_back(std::make_unique<LoadedSequence>(group_, cell_.is_separated));
    for (std::size_t i = 0; own_ < set_.size() && i < sequence.calls[own_].size(); ++i) {
      const Problem& problem = sequence.calls[own_][i];
      sequences_.back()->add(
          cell_.counts_change ? with_other_counts(problem, loaded_++ % max_added_bytes) : problem,
          reduction_);
    }
  }
}

ProgramCallTimer::Turn ProgramCallTimer::take_turn(Engine& engine, std::size_t number) {
  if (sequences_.empty() || cell_.counts_change) {
    load_sequences();
  }
  sampler_.clock().refresh();
  Turn turn;
  std::string fault;
  for (std::size_t i = 0; i < sequences_.size(); ++i) {
    const CallSequence& sequence = cell_.sequences[i];
    sequences_[i]->make_ready(engine);
    const std::vector<Time>& arrivals = sequence.arrivals[number % sequence.arrivals.size()];
    const Time time = sampler_.take(*sequences_[i], {}, arrivals, sequence.gap).from_last;
    turn.measured += time;
    turn.in_program += from_us(sequence.weight * to_us(time));
    fault = fault.empty() ? sequences_[i]->find_fault() : fault;
  }
  if (fault = sampler_.ranks().first_text(fault); !fault.empty()) {
    throw CaseFailure(fault);
  }
  return turn;
}

}  // namespace collbench
