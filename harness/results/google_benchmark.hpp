#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/results/benchmark_flags.hpp"
#include "harness/results/row.hpp"

namespace collbench {

// Registers each case with Google Benchmark, so that its filter, list, counters and JSON work.
//
// It lives on rank 0 alone: a process of its own would decide alone when to stop and in which
// order to run, and every one would open the output file.
class GoogleBenchmark {
 public:
  // Throws InputError.
  GoogleBenchmark(const std::vector<std::string>& case_names, BenchmarkFlags flags);
  GoogleBenchmark(const GoogleBenchmark&) = delete;
  GoogleBenchmark& operator=(const GoogleBenchmark&) = delete;
  ~GoogleBenchmark();

  // The indices of the cases that the filter lets through, rising.
  const std::vector<std::size_t>& selected() const { return selected_; }

  void print_list();
  // Asks for each selected case in order, and reports it.
  void run(const std::function<const Row&()>& next_result);
  // Throws OutputError if that run could not write all of --benchmark_out.
  void check_written() const;

 private:
  void start(std::vector<std::string> flags, const std::string& format);

  BenchmarkFlags flags_;
  std::vector<std::size_t> selected_;
  std::function<const Row&()> next_result_;
  bool file_has_failed_ = false;
};

}  // namespace collbench
