// MPICH reads its settings at every call, and has one set of them for the whole process.

#include <algorithm>
#include <deque>

#include "collectives/base/text.hpp"
#include "collectives/runtime/native/control_variable.hpp"
#include "collectives/runtime/native/forced.hpp"
#include "collectives/runtime/native/native.hpp"

#ifdef MPICH

namespace collbench {
namespace {

std::string variable_of(const std::string& call, const char* suffix) {
  return "MPIR_CVAR_" + upper_case(call) + suffix;
}

// MPICH names a variable's values only in its description, in order and a line for each.
std::vector<std::string> value_names(const std::string& variable) {
  std::vector<std::string> names;
  if (const ControlVariable setting{variable}; setting.exists()) {
    for (const std::string& line : split(setting.description(), '\n')) {
      const std::size_t end = line.find(' ');
      if (end != std::string::npos && trim(std::string_view{line}.substr(end)).starts_with("- ")) {
        names.push_back(line.substr(0, end));
      }
    }
  }
  return names;
}

int value_named(const std::string& variable, std::string_view name) {
  const std::vector<std::string> names = value_names(variable);
  return static_cast<int>(std::ranges::find(names, name) - names.begin());
}

// A reduce is pipelined only by the algorithms of MPI_Ireduce, which `nb` hands it to.
bool is_of_ireduce(const ForcedAlgorithm& algorithm) {
  return algorithm.collective == Collective::reduce && algorithm.is_among({"tsp_tree", "tsp_ring"});
}

class ForcedAtEachCall final : public Runnable {
 public:
  ForcedAtEachCall(const ForcedAlgorithm& algorithm, Bytes segment, int fanout,
                   const Problem& problem, const Communicator& communicator)
      : native_{make_native(problem, communicator)} {
    std::string call = name_of(algorithm.collective);
    choose("MPIR_CVAR_DEVICE_COLLECTIVES", "none");
    // A program's own operation may not suit the algorithm, and its call must still succeed.
    // `smp` makes the same call within each level, where another algorithm must take over.
    const bool may_fall_back =
        communicator.is_borrowed() || needs_shared_and_separate_nodes(algorithm);
    choose("MPIR_CVAR_COLLECTIVE_FALLBACK", may_fall_back ? "silent" : "error");
    if (is_of_ireduce(algorithm)) {
      choose(variable_of(call, "_INTRA_ALGORITHM"), "nb");
      call = "i" + call;
    }
    choose(variable_of(call, "_INTRA_ALGORITHM"), algorithm.name);
    if (segment > 0) {
      const bool is_ring = algorithm.name == "tsp_ring";
      add(variable_of(call, is_ring ? "_RING_CHUNK_SIZE" : "_TREE_PIPELINE_CHUNK_SIZE"),
          to_count(segment));
    }
    if (fanout > 0) {
      add(variable_of(call, "_TREE_KVAL"), fanout);
    }
  }

  void run(const Call& call) override {
    struct Restore {
      std::deque<ControlVariable>& variables;
      ~Restore() { std::ranges::for_each(variables, &ControlVariable::restore); }
    } const restore{variables_};
    for (std::size_t i = 0; i < values_.size(); ++i) {
      variables_[i].set(values_[i]);
    }
    native_->run(call);
  }

 private:
  void add(const std::string& variable, int value) {
    variables_.emplace_back(variable);
    values_.push_back(value);
  }
  void choose(const std::string& variable, std::string_view name) {
    add(variable, value_named(variable, name));
  }

  std::unique_ptr<Runnable> native_;
  std::deque<ControlVariable> variables_;
  std::vector<int> values_;
};

}  // namespace

std::vector<ForcedAlgorithm> forced_algorithms(Collective collective) {
  std::vector<ForcedAlgorithm> algorithms;
  for (const std::string& call : {name_of(collective), "i" + name_of(collective)}) {
    const std::vector<std::string> names = value_names(variable_of(call, "_INTRA_ALGORITHM"));
    for (int id = 1; id < std::ssize(names); ++id) {
      ForcedAlgorithm algorithm{collective, names[id], id};
      algorithm.origin = ForcedAlgorithm::Origin::mpich;
      algorithm.takes_fanout = algorithm.is_among({"tree", "pipelined_tree", "tsp_tree"});
      algorithm.takes_segment = algorithm.is_among({"pipelined_tree", "tsp_tree", "tsp_ring"}) ||
                                (algorithm.name == "tree" && combines(collective));
      // The first works only in place, and the second only on a GPU.
      if ((call == name_of(collective) || is_of_ireduce(algorithm)) &&
          !algorithm.is_among({"pairwise_sendrecv_replace", "ccl"})) {
        algorithms.push_back(algorithm);
      }
    }
  }
  return algorithms;
}

std::unique_ptr<Runnable> make_forced(const ForcedAlgorithm& algorithm, Bytes segment, int fanout,
                                      const Problem& problem, const Communicator& communicator) {
  return std::make_unique<ForcedAtEachCall>(algorithm, segment, fanout, problem, communicator);
}

}  // namespace collbench

#endif
