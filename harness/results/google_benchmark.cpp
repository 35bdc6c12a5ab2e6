#include "harness/results/google_benchmark.hpp"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

class SilentReporter final : public benchmark::BenchmarkReporter {
 public:
  SilentReporter() { SetErrorStream(&complaints_); }
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}

 private:
  std::ostringstream complaints_;
};

// The library itself never looks at its file's state.
class FileReporter final : public benchmark::JSONReporter {
 public:
  explicit FileReporter(bool& has_failed) : has_failed_{has_failed} {}
  void Finalize() override {
    JSONReporter::Finalize();
    has_failed_ = !GetOutputStream().flush();
  }

 private:
  bool& has_failed_;
};

void report(const Row& row, benchmark::State& state) {
  if (row.status != Status::ok) {
    state.SkipWithError((name_of(row.status) + ": " + row.reason).c_str());
  }
  while (state.KeepRunning()) {
    state.SetIterationTime(*row.median_us / 1e6);
  }
  for (const NumericColumn& figure : figures()) {
    if (const std::optional<double>& value = row.*figure.member) {
      state.counters[figure.name] = *value;
    }
  }
  state.SetLabel(row.verdict);
}

}  // namespace

GoogleBenchmark::GoogleBenchmark(const std::vector<std::string>& case_names, BenchmarkFlags flags)
    : flags_{std::move(flags)} {
  for (std::size_t index = 0; index < case_names.size(); ++index) {
    const auto run_case = [this, index](benchmark::State& state) {
      if (next_result_) {
        return report(next_result_(), state);
      }
      selected_.push_back(index);
      state.SkipWithError("only counted");
    };
    benchmark::RegisterBenchmark(case_names[index].c_str(), run_case)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
  // A pass that measures nothing tells which cases the filter means, in its own dialect.
  start({}, "");
  if (selected_.empty()) {
    throw InputError(
        fmt::format("--benchmark_filter '{}' is not a pattern that matches any case; "
                    "names look like {}",
                    flags_.filter, case_names.front()));
  }
}

GoogleBenchmark::~GoogleBenchmark() {
  benchmark::ClearRegisteredBenchmarks();
}

void GoogleBenchmark::start(std::vector<std::string> flags, const std::string& format) {
  // Each is stated, since it could otherwise come from the environment or the pass before.
  flags.insert(flags.begin(),
               {"--benchmark_filter=" + flags_.filter, "--benchmark_list_tests=false",
                "--benchmark_out=", "--benchmark_out_format=json", "--benchmark_repetitions=1",
                "--benchmark_enable_random_interleaving=false", "--benchmark_min_warmup_time=0",
                "--benchmark_format=" + (format.empty() ? "console" : format)});
  // The library keeps the program's name as a pointer.
  static char program[] = "collbench";
  std::vector<char*> words{program};
  std::transform(flags.begin(), flags.end(), std::back_inserter(words),
                 [](std::string& flag) { return flag.data(); });
  auto count = static_cast<int>(words.size());
  benchmark::Initialize(&count, words.data());
  SilentReporter silent;
  FileReporter file{file_has_failed_};
  const bool writes_file = next_result_ && !flags_.out.empty();
  benchmark::RunSpecifiedBenchmarks(format.empty() ? &silent : nullptr,
                                    writes_file ? &file : nullptr);
}

void GoogleBenchmark::print_list() {
  start({"--benchmark_list_tests=true"}, "console");
}

void GoogleBenchmark::run(const std::function<const Row&()>& next_result) {
  next_result_ = next_result;
  std::vector<std::string> flags = flags_.cosmetic;
  flags.push_back("--benchmark_out=" + flags_.out);
  start(flags, flags_.format);
}

void GoogleBenchmark::check_written() const {
  if (file_has_failed_) {
    throw OutputError(fmt::format("cannot write {}; is the disk full?", flags_.out));
  }
}

}  // namespace collbench
