#include <algorithm>
#include <cmath>

#include "experiments.hpp"

namespace application {
namespace {

constexpr std::int64_t largest_short_size = 1024;
constexpr int min_pairs = 5;
constexpr int max_pairs = 2000;

struct Medians {
  double library = 0;
  double preload = 0;
};

// The entry points take turns at going first, so that drift and warm caches affect both alike.
template <class Measure>
Medians alternate(const CommandLine& line, Measure measure) {
  // Connections, page faults and the preload's planning.
  measure(EntryPoint::library);
  measure(EntryPoint::preload);
  std::vector<double> library;
  std::vector<double> preload;
  const double start = local_us();
  const auto should_continue = [&](int pairs) {
    if (line.iterations > 0) {
      return pairs < line.iterations;
    }
    return pairs < min_pairs ||
           (pairs < max_pairs && max_over_ranks(local_us() - start) < 1e6 * line.seconds);
  };
  for (int pairs = 0; should_continue(pairs); ++pairs) {
    for (const bool is_library : {pairs % 2 == 0, pairs % 2 != 0}) {
      (is_library ? library : preload)
          .push_back(measure(is_library ? EntryPoint::library : EntryPoint::preload));
    }
  }
  return {median(library), median(preload)};
}

std::size_t name_width(const CommandLine& line) {
  return std::max<std::size_t>(10,
                               std::ranges::max(line.collectives, {}, &std::string::size).size());
}

void print_mean(const std::string& label, const std::vector<double>& ratios) {
  double logarithms = 0;
  for (const double ratio : ratios) {
    logarithms += std::log(ratio);
  }
  if (!ratios.empty()) {
    print_once("geometric mean, {}: {:.3f} (worst {:.3f})\n", label,
               std::exp(logarithms / static_cast<double>(ratios.size())), std::ranges::min(ratios));
  }
}

}  // namespace

void compare(const CommandLine& line) {
  const std::size_t width = name_width(line);
  print_once("{:<{}} {:>9} {:>12} {:>12} {:>7}\n", "collective", width, "bytes", "PMPI_us",
             "MPI_us", "ratio");
  std::vector<double> all;
  std::vector<double> short_ones;
  std::string worst_cell;
  for (const std::string& collective : line.collectives) {
    std::vector<double> ratios;
    for (const std::int64_t bytes : line.sizes) {
      Exchange exchange{collective, bytes, MPI_COMM_WORLD};
      const Stopwatch stopwatch;
      const auto [library, preload] = alternate(
          line, [&](EntryPoint entry_point) { return stopwatch.time(exchange, entry_point); });
      const double ratio = library / preload;
      print_once("{:<{}} {:>9} {:>12.3f} {:>12.3f} {:>7.3f}\n", collective, width, bytes, library,
                 preload, ratio);
      if (all.empty() || ratio < std::ranges::min(all)) {
        worst_cell = fmt::format("{} of {} bytes", collective, bytes);
      }
      ratios.push_back(ratio);
      all.push_back(ratio);
      if (bytes <= largest_short_size) {
        short_ones.push_back(ratio);
      }
    }
    print_mean(collective, ratios);
  }
  print_mean("up to 1 KiB", short_ones);
  print_mean("all", all);
  print_once("worst cell: {}\n", worst_cell);
}

// On MPI_COMM_SELF the library does next to nothing, so a difference there is the preload's own.
void measure_overhead(const CommandLine& line) {
  constexpr int calls = 1000;
  const std::size_t width = name_width(line);
  print_once("{:<{}} {:>9} {:>6} {:>10} {:>10} {:>9}\n", "collective", width, "bytes", "comm",
             "PMPI_ns", "MPI_ns", "added_ns");
  for (const std::string& collective : line.collectives) {
    for (const std::int64_t bytes : line.sizes) {
      for (MPI_Comm comm : {MPI_COMM_SELF, MPI_COMM_WORLD}) {
        Exchange exchange{collective, bytes, comm};
        const auto [library, preload] = alternate(line, [&](EntryPoint entry_point) {
          exchange.refill();
          PMPI_Barrier(MPI_COMM_WORLD);
          const double start = local_us();
          for (int i = 0; i < calls; ++i) {
            exchange.call(entry_point);
          }
          const double each_ns = max_over_ranks(local_us() - start) * 1000 / calls;
          if (max_over_ranks(exchange.is_right() ? 0 : 1) > 0) {
            throw WrongResult(collective + " gave a wrong result");
          }
          return each_ns;
        });
        print_once("{:<{}} {:>9} {:>6} {:>10.1f} {:>10.1f} {:>9.1f}\n", collective, width, bytes,
                   comm == MPI_COMM_SELF ? "self" : "world", library, preload, preload - library);
      }
    }
  }
}

}  // namespace application
