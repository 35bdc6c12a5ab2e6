#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "collectives/algorithms/trees/mixes.hpp"
#include "collectives/algorithms/trees/speed_aware.hpp"
#include "collectives/base/errors.hpp"

// Let T(r, c) be the least time of a tree with a parent of class r above a mix c of other ranks.
// If the first child is of class l, and has the mix y below it,
//
//   T(r, c) = min over l, y of max(gap + T(r, c - y - l), span + T(l, y)).
//
// Trying every y for every c takes O(P^2k). But along a line of mixes gap and span stay the same,
// and T rises as slow ranks replace fast ones. So the best way to share out the slow ranks between
// two lines is found for all totals at once by merging them, which saves a factor of P.
// Classes need not be ordered that neatly: a line that falls somewhere is merged in rising pieces.
namespace collbench {
namespace {

using Classes = std::vector<std::vector<Rank>>;
using Mix = Mixes::Mix;

// In steps of a merge. Two classes of 256 ranks need about half of it.
constexpr std::int64_t budget = 500'000'000;
constexpr std::int64_t steps_to_start_a_merge = 8;

[[noreturn]] void refuse(const Classes& classes) {
  throw Unsupported(fmt::format(
      "the exact search over {} speed {} of these sizes needs more than its budget of {} million "
      "steps",
      classes.size(), classes.size() == 1 ? "class" : "classes", budget / 1'000'000));
}

// What the search takes if every line rises, known before anything is allocated.
double min_steps(const std::vector<int>& counts) {
  const int last = counts.back();
  const int last_two = counts.end()[-2] + last;
  double steps = 0;
  for (int members = 0; members < last_two; ++members) {
    const int length = std::min({members, last_two - members, last, last_two - last}) + 1;
    steps += static_cast<double>(last_two - members) * (2 * length + steps_to_start_a_merge);
  }
  for (auto count = counts.begin(); count != counts.end() - 2; ++count) {
    steps *= (*count + 1.0) * (*count + 2.0) / 2;
  }
  const auto kinds = static_cast<double>(counts.size() - std::ranges::count(counts, 0));
  return steps * kinds * (kinds + 1);
}

// T along one line of mixes.
struct Times {
  std::vector<Time> values;
  std::vector<std::span<const Time>> rising_pieces;

  void find_pieces() {
    for (auto start = values.begin(); start != values.end();) {
      const auto end = std::is_sorted_until(start, values.end());
      rising_pieces.emplace_back(start, end);
      start = end;
    }
  }
};

// Lowers best[first + i + j] to max(gap + rest[i], span + below[j]), for the best i and j of each
// sum. Both inputs rise, so the next best pair always advances the one that stays lower.
void merge_into(std::span<Time> best, std::ptrdiff_t first, std::span<const Time> rest,
                std::span<const Time> below, Hop hop) {
  const std::ptrdiff_t end =
      std::min(std::ssize(best), first + std::ssize(rest) + std::ssize(below) - 1);
  Time time = std::max(hop.gap + rest[0], hop.span + below[0]);
  std::size_t i = 1;
  std::size_t j = 1;
  for (std::ptrdiff_t place = first; place < end; ++place) {
    if (place >= 0) {
      best[place] = std::min(best[place], time);
    }
    const Time by_rest = i < rest.size() ? hop.gap + rest[i] : Time::max();
    const Time by_below = j < below.size() ? hop.span + below[j] : Time::max();
    time = std::max(time, std::min(by_rest, by_below));
    ++(by_rest <= by_below ? i : j);
  }
}

class OptimalSearch {
 public:
  OptimalSearch(Rank root, const Classes& classes, const std::vector<int>& counts,
                const HopCost& cost)
      : root_{root},
        classes_{classes},
        root_kind_{static_cast<int>(classes.size())},
        mixes_{counts},
        hops_(root_kind_ + 1, std::vector<std::vector<Hop>>(root_kind_)),
        times_(root_kind_ + 1, std::vector<Times>(mixes_.lines())) {
    const int others = mixes_[mixes_.all_ranks().line].members;
    for (int above = 0; above <= root_kind_; ++above) {
      const Rank parent = above == root_kind_ ? root : classes[above].front();
      for (int below = 0; below < root_kind_; ++below) {
        // The only rank of a class is never its own child: any other rank will do there.
        const Rank child = classes[below].back() == parent ? root : classes[below].back();
        for (int members = 1; members <= others; ++members) {
          hops_[above][below].push_back(cost(parent, child, members));
        }
      }
    }
    for (int line = 0; line < mixes_.lines(); ++line) {
      for (int above = 0; above <= root_kind_; ++above) {
        fill(above, line);
      }
    }
  }

  Tree best_tree() const {
    struct Open {
      Rank parent;
      int kind;
      Mix mix;
    };
    Tree tree{mixes_[mixes_.all_ranks().line].members + 1, root_};
    std::vector<int> taken(root_kind_);
    // Depth first, so that a subtree takes neighbouring ranks of each class.
    std::vector<Open> open{{root_, root_kind_, mixes_.all_ranks()}};
    while (!open.empty()) {
      const auto [parent, above, mix] = open.back();
      open.pop_back();
      if (mix.line != 0) {
        const auto [kind, below, rest] = best_split(above, mix);
        const Rank child = classes_[kind][taken[kind]++];
        tree.attach(child, parent);
        open.push_back({parent, above, rest});
        open.push_back({child, kind, below});
      }
    }
    return tree;
  }

 private:
  struct Split {
    int child_kind;
    Mix below;
    Mix rest;
  };

  void fill(int above, int line) {
    Times& best = times_[above][line];
    best.values.assign(mixes_[line].length, line == 0 ? Time::zero() : Time::max());
    for (int kind = 0; kind < root_kind_; ++kind) {
      const Mix child = mixes_.one_of(kind);
      for (const int part : mixes_.parts_of(line, kind)) {
        const int remainder = line - child.line - part;
        const int first = mixes_[remainder].min_of_last_class + mixes_[part].min_of_last_class +
                          child.of_last_class - mixes_[line].min_of_last_class;
        merge_lines(best, first, times_[above][remainder], times_[kind][part],
                    hops_[above][kind][mixes_[part].members]);
      }
    }
    best.find_pieces();
  }

  void merge_lines(Times& best, int first, const Times& rest, const Times& below, Hop hop) {
    for (const std::span<const Time> of_rest : rest.rising_pieces) {
      for (const std::span<const Time> of_below : below.rising_pieces) {
        steps_ += std::ssize(of_rest) + std::ssize(of_below) + steps_to_start_a_merge;
        const auto skipped =
            (of_rest.data() - rest.values.data()) + (of_below.data() - below.values.data());
        merge_into(best.values, first + skipped, of_rest, of_below, hop);
      }
    }
    if (steps_ > budget) {
      refuse(classes_);
    }
  }

  Time time_of(int above, Mix mix) const {
    return times_[above][mix.line].values[mixes_.place_of(mix)];
  }

  // Finding the few splits of the final tree again is cheaper than noting one for every mix.
  Split best_split(int above, Mix mix) const {
    for (int kind = 0; kind < root_kind_; ++kind) {
      const Mix child = mixes_.one_of(kind);
      for (const int part : mixes_.parts_of(mix.line, kind)) {
        const auto [gap, span] = hops_[above][kind][mixes_[part].members];
        for (int place = 0; place < mixes_[part].length; ++place) {
          const Mix below{part, mixes_[part].min_of_last_class + place};
          const Mix rest{mix.line - child.line - part,
                         mix.of_last_class - child.of_last_class - below.of_last_class};
          if (mixes_.place_of(rest) >= 0 &&
              std::max(gap + time_of(above, rest), span + time_of(kind, below)) ==
                  time_of(above, mix)) {
            return {kind, below, rest};
          }
        }
      }
    }
    throw std::logic_error("no split has the least time");
  }

  Rank root_;
  const Classes& classes_;
  // The root counts as a class of its own, after the others.
  int root_kind_;
  Mixes mixes_;
  // By the parent's class, the child's class and the child's descendants.
  std::vector<std::vector<std::vector<Hop>>> hops_;
  // By the parent's class and the line.
  std::vector<std::vector<Times>> times_;
  std::int64_t steps_ = 0;
};

}  // namespace

Tree optimal_tree(Rank root, const Classes& classes, const HopCost& cost) {
  // Merging saves the most on the two largest classes, so they go last, still fastest first.
  Classes arranged = classes;
  for (auto front = arranged.begin(); arranged.end() - front > 2; ++front) {
    const auto smallest = std::ranges::min_element(front, arranged.end(), {}, std::ranges::size);
    std::rotate(front, smallest, smallest + 1);
  }
  std::vector<int> counts(std::max<std::size_t>(2, arranged.size()));
  for (std::size_t kind = 0; kind < arranged.size(); ++kind) {
    counts[kind] = static_cast<int>(arranged[kind].size());
  }
  if (min_steps(counts) > budget) {
    refuse(classes);
  }
  return OptimalSearch{root, arranged, counts, cost}.best_tree();
}

}  // namespace collbench
