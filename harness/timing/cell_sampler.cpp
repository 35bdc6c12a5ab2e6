#include "harness/timing/cell_sampler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "collectives/algorithms/pair/pair.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "harness/testbed/testbed.hpp"
#include "harness/timing/timeline.hpp"
#include "harness/validation/barrier_check.hpp"
#include "harness/validation/workload.hpp"

namespace collbench {
namespace {

constexpr int redos_of_late_start = 2;

class WrongResult : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

Problem as_seen_by(Rank rank, Problem problem) {
  if (problem.traffic) {
    std::vector<Transfer> known;
    for (const Block& block : problem.traffic->sent_by(rank)) {
      known.push_back({rank, block.peer, block.size});
    }
    for (const Block& block : problem.traffic->received_by(rank)) {
      known.push_back({block.peer, rank, block.peer == rank ? 0 : block.size});
    }
    problem.traffic = std::make_shared<Traffic>(problem.ranks, std::move(known));
  }
  return problem;
}

class RepeatedCall final : public Runnable {
 public:
  RepeatedCall(Runnable& once, int calls) : once_{once}, calls_{calls} {}

  void run(const Call& call) override {
    for (int i = 0; i < calls_; ++i) {
      once_.run(call);
    }
  }

 private:
  Runnable& once_;
  int calls_;
};

class CellSampler {
 public:
  CellSampler(const CellSpec& spec, const std::vector<Variant>& variants, const RunContext& context,
              const Reduction& reduction, Sampler& sampler, const Observer& observer)
      : spec_{spec},
        context_{context},
        reduction_{reduction},
        sampler_{sampler},
        ranks_{sampler.ranks()},
        group_{context.communicator},
        observer_{observer},
        measurements_(variants.size()),
        order_(variants.size()) {
    for (std::size_t i = 0; i < variants.size(); ++i) {
      cases_.push_back({variants[i], measurements_[i]});
    }
    std::iota(order_.begin(), order_.end(), 0);
  }

  Outcome run() && {
    Random random{spec_.seed};
    set_up(spec_.roots[0]);
    const Time begun = now();
    for (int round = 0;; ++round) {
      const double done =
          spec_.stopping.progress(round, ranks_.broadcast(now() - begun), measurements_);
      if (done >= 1) {
        break;
      }
      observer_.on_progress(done);
      if (round > 0 && spec_.roots.size() > 1) {
        set_up(spec_.roots[round % spec_.roots.size()]);
      }
      random.shuffle(order_);
      each_case([&](SampledCase& sampled) { sample_round(sampled, round); });
    }
    if (spec_.record_timelines) {
      each_case([&](SampledCase& sampled) { record_timeline(sampled); });
    }
    Outcome outcome{std::move(measurements_)};
    for (SampledCase& sampled : cases_) {
      outcome.plans.push_back(std::move(sampled.prepared.plan));
      outcome.timelines.push_back(std::move(sampled.timeline));
    }
    return outcome;
  }

 private:
  struct SampledCase {
    const Variant& variant;
    Measurement& measurement;
    Prepared prepared;
    // Of one sample, with its refilling and waiting.
    Time cost = std::chrono::seconds{1};
    bool kept_late_start = false;
    std::vector<Message> timeline;
  };

  // A variant whose step throws is dropped, on all ranks alike.
  template <class Step>
  void each_case(Step step) {
    for (const std::size_t index : order_) {
      Measurement& measurement = measurements_[index];
      const auto drop = [&](Status status, const std::exception& why) {
        measurement = {.status = status, .reason = why.what()};
      };
      try {
        if (measurement.is_ok()) {
          observer_.on_turn(index);
          step(cases_[index]);
        }
      } catch (const Unsupported& why) {
        drop(Status::skipped, why);
      } catch (const WrongResult& why) {
        drop(Status::wrong, why);
      } catch (const CaseFailure& why) {
        drop(Status::failed, why);
      }
    }
  }

  // What `work` throws on any rank is thrown on all.
  template <class Work>
  void agree(Work work) const {
    std::string complaint;
    bool failed = false;
    try {
      work();
    } catch (const Unsupported& error) {
      complaint = error.what();
    } catch (const std::exception& error) {
      complaint = fmt::format("rank {}: {}", ranks_.rank(), error.what());
      failed = true;
    }
    const std::string first = ranks_.first_text(complaint);
    if (first.empty()) {
      return;
    }
    if (ranks_.any(failed)) {
      throw CaseFailure(ranks_.first_text(failed ? complaint : ""));
    }
    throw Unsupported(first);
  }

  void set_up(Rank root) {
    const Problem problem = as_seen_by(group_.rank(), spec_.problem_at(root));
    workload_.reset();
    memory_ = spec_.memory;
    each_case([&](SampledCase& sampled) {
      if (!workload_) {
        admit(need_of_buffers(problem, group_.rank()));
        std::unique_ptr<Workload> made;
        agree([&] { made = std::make_unique<Workload>(problem, group_.rank(), reduction_); });
        workload_ = std::move(made);
      }
      prepare(sampled, problem);
      // Scratch space takes memory only once a call has touched it.
      const auto& compiled = sampled.prepared.compiled;
      admit(need_of_case(problem, sampled.variant.parameters, group_.rank(),
                         compiled ? &compiled->schedule : nullptr));
      warm_up(sampled);
    });
  }

  void admit(MemoryNeed need) {
    if (memory_) {
      memory_->admit(ranks_.allgather(need));
    }
  }

  void prepare(SampledCase& sampled, const Problem& problem) {
    Time spent{};
    sampled.prepared = {};
    agree([&] {
      const Time begun = now();
      sampled.prepared = sampled.variant.prepare(problem, context_);
      spent = sampled.variant.is_library() ? Time{} : now() - begun;
    });
    if (context_.mode == CallMode::persistent) {
      agree([&] {
        const Time begun = now();
        sampled.prepared.runnable->bind(workload_->call());
        spent += now() - begun;
      });
    }
    sampled.measurement.setup = std::max(sampled.measurement.setup, ranks_.max(spent));
    sampled.measurement.detail = sampled.prepared.detail;
  }

  // Gives `use` the variant as the mode calls it, with nothing between a start and its wait.
  template <class Use>
  auto in_mode(const SampledCase& sampled, Use use) const {
    Runnable& runnable = *sampled.prepared.runnable;
    OverlappedCall started{runnable};
    return use(context_.mode == CallMode::blocking ? runnable : started);
  }

  Sample take(Runnable& runnable, bool refill, std::size_t number) {
    if (refill) {
      workload_->refill();
    }
    const auto& rows = spec_.arrivals;
    RepeatedCall repeated{runnable, spec_.calls_back_to_back};
    return sampler_.take(spec_.calls_back_to_back > 1 ? repeated : runnable, workload_->call(),
                         rows.empty() ? std::span<const Time>{} : rows[number % rows.size()]);
  }

  Sample call(SampledCase& sampled, bool refill, std::size_t number) {
    Sample sample =
        in_mode(sampled, [&](Runnable& runnable) { return take(runnable, refill, number); });
    for (Time* time : {&sample.time, &sample.from_last, &sample.rank_mean}) {
      *time = reported_time(sampled.variant.collective, sampled.variant.parameters, *time);
    }
    return sample;
  }

  static void refuse(const std::string& fault) {
    if (!fault.empty()) {
      throw WrongResult(fault);
    }
  }

  void warm_up(SampledCase& sampled) {
    Time cost = sampled.cost;
    for (int i = 0; i < spec_.warmup; ++i) {
      const Time begun = now();
      call(sampled, i == 0 || spec_.fresh_buffers, i);
      cost = std::min(cost, now() - begun);
    }
    sampled.cost = ranks_.broadcast(cost);
  }

  void sample_round(SampledCase& sampled, int round) {
    Measurement& measurement = sampled.measurement;
    sampler_.clock().refresh();
    const auto drops_before = ranks_.is_first() ? switch_drops() : std::nullopt;
    const int count = spec_.stopping.samples_in_round(round, sampled.cost);
    // Every variant meets the same arrivals in a round, whatever its number of samples.
    const std::size_t first_row = static_cast<std::size_t>(round) * rows_per_round();
    std::vector<Sample> samples;
    int calls = 0;
    for (int i = 0; i < count; ++i) {
      // Where even redone starts are late, as on an oversubscribed machine, redoing only costs
      // time.
      int redos = sampled.kept_late_start ? 0 : redos_of_late_start;
      Sample sample;
      do {
        sample = call(sampled, calls++ == 0 || spec_.fresh_buffers, first_row + i);
      } while (sample.late && redos-- > 0);
      sampled.kept_late_start = sample.late;
      samples.push_back(sample);
    }
    refuse(ranks_.first_text(workload_->find_fault()));
    if (drops_before) {
      measurement.switch_drops = measurement.switch_drops.value_or(0) +
                                 (switch_drops().value_or(0) - *drops_before) * count / calls;
    }
    if (round == 0 && !has_size(sampled.variant.collective)) {
      // The check's messages must not meet the variant's.
      const Communicator apart = Communicator::duplicate(group_.handle());
      refuse(ranks_.first_text(in_mode(sampled, [&](Runnable& barrier) {
        return find_early_leaver(barrier, apart, samples.back().from_last);
      })));
    }
    // Waiting for a late rank would pass for communication that can be hidden.
    const bool arrive_together = std::ranges::all_of(
        spec_.arrivals, [](const auto& row) { return std::ranges::max(row) == Time::zero(); });
    if (context_.mode == CallMode::nonblocking && arrive_together) {
      measurement.overlaps_pct.push_back(overlap(sampled, samples, first_row, /*tests=*/false));
      measurement.tested_overlaps_pct.push_back(
          overlap(sampled, samples, first_row, /*tests=*/true));
    }
    measurement.rounds.push_back(std::move(samples));
  }

  // Repeats a turn's calls with a computation inside each.
  double overlap(SampledCase& sampled, std::span<const Sample> pure, std::size_t first_row,
                 bool tests) {
    const Computation computation = computation_for(pure, sampler_.start(), spec_.overlap, tests);
    OverlappedCall started{*sampled.prepared.runnable, computation};
    std::vector<Time> exposed;
    for (std::size_t i = 0; i < pure.size(); ++i) {
      const Sample overall = take(started, i == 0 || spec_.fresh_buffers, first_row + i);
      exposed.push_back(overall.own - started.computed());
    }
    refuse(ranks_.first_text(workload_->find_fault()));
    return overlap_pct(computation.length, exposed, sampler_);
  }

  int rows_per_round() const { return spec_.stopping.samples_in_round(0, Time::max()); }

  void record_timeline(SampledCase& sampled) {
    Prepared& prepared = sampled.prepared;
    if (prepared.compiled) {
      // The old one goes first, so that scratch space is not needed twice.
      prepared.runnable.reset();
      auto recorded =
          std::make_unique<Execution>(prepared.compiled, context_.scratch, context_.throttle);
      Execution& execution = *recorded;
      prepared.runnable = std::move(recorded);
      call(sampled, /*refill=*/true, 0);
      execution.record_times();
      const Sample sample = call(sampled, /*refill=*/true, 0);
      sampled.timeline =
          measured_messages(execution, sampler_.clock(), sample.start, group_, ranks_);
    }
  }

  const CellSpec& spec_;
  const RunContext& context_;
  const Reduction& reduction_;
  Sampler& sampler_;
  const Communicator& ranks_;
  const Communicator& group_;
  const Observer& observer_;
  std::vector<Measurement> measurements_;
  std::vector<SampledCase> cases_;
  std::vector<std::size_t> order_;
  std::optional<MemoryBudget> memory_;
  std::unique_ptr<Workload> workload_;
};

}  // namespace

Outcome sample_cell(const CellSpec& spec, const std::vector<Variant>& variants,
                    const RunContext& context, const Reduction& reduction, Sampler& sampler,
                    const Observer& observer) {
  return CellSampler{spec, variants, context, reduction, sampler, observer}.run();
}

}  // namespace collbench
