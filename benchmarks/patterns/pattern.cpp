#include "benchmarks/patterns/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/patterns/generators.hpp"
#include "benchmarks/patterns/input_file.hpp"
#include "benchmarks/patterns/settings.hpp"
#include "benchmarks/patterns/traffic_files.hpp"
#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

Bytes reference_cell(const std::vector<Transfer>& cells) {
  Bytes travelling = 0;
  Bytes local = 0;
  for (const auto [from, to, size] : cells) {
    Bytes& largest = from == to ? local : travelling;
    largest = std::max(largest, size);
  }
  return travelling > 0 ? travelling : local;
}

Traffic scaled(int ranks, std::vector<Transfer> cells, Bytes size) {
  std::erase_if(cells, [&](const Transfer& cell) { return cell.size == 0 || size == 0; });
  const Bytes reference = reference_cell(cells);
  __int128 total = 0;
  for (Transfer& cell : cells) {
    const __int128 rounded = (__int128{cell.size} * size + reference / 2) / reference;
    total += rounded;
    if (total > max_traffic) {
      throw InputError(fmt::format("scaled to {}, the pattern is over the limit of {} in all",
                                   format_bytes(size), format_bytes(max_traffic)));
    }
    // Who talks to whom stays the same at every size.
    cell.size = std::max(Bytes{1}, static_cast<Bytes>(rounded));
  }
  return {ranks, std::move(cells)};
}

Traffic read_traffic(const InputFile& file, int ranks) {
  if (is_matrix_market(file)) {
    return read_halo_exchange(file, ranks);
  }
  return is_profiler_counts(file) ? read_profiler_counts(file, ranks)
                                  : read_byte_matrix(file, ranks);
}

}  // namespace

Pattern::Pattern(const std::string& name_or_file, int ranks, std::uint64_t seed)
    : from_file_{names_a_file("pattern", name_or_file, generator_names())} {
  if (from_file_) {
    const InputFile file{name_or_file, "pattern file"};
    weights_ = read_traffic(file, ranks);
    name_ = file.name();
  } else {
    PatternSettings settings{name_or_file};
    weights_ = generate_weights(settings, ranks, seed);
    name_ = settings.finish();
  }
}

std::optional<Bytes> Pattern::own_size() const {
  return from_file_ ? std::optional{reference_cell(weights_.transfers())} : std::nullopt;
}

Traffic Pattern::alltoallv(Bytes size) const {
  return scaled(weights_.ranks(), weights_.transfers(), size);
}

Bytes Pattern::weight_of(Rank rank, End end, Rank root) const {
  if (!from_file_) {
    return weights_.at_sender(root, rank).size;
  }
  return end == End::sender ? weights_.total_sent(rank) : weights_.total_received(rank);
}

Traffic Pattern::gatherv(Bytes size, Rank root) const {
  std::vector<Transfer> blocks;
  for (Rank rank = 0; rank < weights_.ranks(); ++rank) {
    blocks.push_back({rank, root, weight_of(rank, End::sender, root)});
  }
  return scaled(weights_.ranks(), std::move(blocks), size);
}

// A rank with one block for all its neighbours gives the mean of its cells.
std::vector<Transfer> Pattern::neighbourhood_weights(Sizes sizes) const {
  std::vector<Transfer> edges;
  for (Rank from = 0; from < weights_.ranks(); ++from) {
    const Bytes kept = weights_.at_sender(from, from).size;
    const std::int64_t degree = std::ssize(weights_.sent_by(from)) - (kept > 0 ? 1 : 0);
    for (const Block& block : weights_.sent_by(from)) {
      if (block.peer != from) {
        const Bytes mean = (weights_.total_sent(from) - kept) / degree;
        const Bytes size = sizes == Sizes::by_pair ? block.size : mean;
        edges.push_back({from, block.peer, sizes == Sizes::equal ? 1 : size});
      }
    }
  }
  return edges;
}

std::vector<Transfer> Pattern::counts_for(const Problem& problem) const {
  const CollectiveSpec& spec = problem.spec();
  if (spec.receivers == Receivers::root) {
    return gatherv(problem.bytes, problem.root).transfers();
  }
  std::vector<Transfer> cells;
  if (is_neighbourhood(problem.collective)) {
    cells = neighbourhood_weights(spec.sizes);
  } else if (has_shares(problem.collective) || has_root(problem.collective)) {
    const End end = spec.input == Input::one_block ? End::sender : End::receiver;
    for (Rank rank = 0; rank < problem.ranks; ++rank) {
      cells.push_back({has_root(problem.collective) ? problem.root : rank, rank,
                       weight_of(rank, end, problem.root)});
    }
  } else {
    cells = weights_.transfers();
  }
  cells = scaled(problem.ranks, std::move(cells), problem.bytes).transfers();
  for (Transfer& cell : cells) {
    cell.size = divide_up(cell.size, problem.element_size) * problem.element_size;
  }
  return cells;
}

std::string default_pattern(Collective collective) {
  return is_neighbourhood(collective) ? "grid" : "uniform";
}

void set_counts(Problem& problem, std::vector<Transfer> counts) {
  if (has_traffic(problem.collective)) {
    problem.traffic = std::make_shared<Traffic>(problem.ranks, std::move(counts));
    return;
  }
  std::vector<Bytes> sizes(problem.ranks);
  for (const Transfer& share : counts) {
    sizes[share.from] = share.size;
  }
  problem.shares = std::make_shared<Shares>(sizes);
}

}  // namespace collbench
