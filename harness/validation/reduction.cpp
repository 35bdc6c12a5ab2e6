#include "harness/validation/reduction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

template <class Element>
void store(std::byte* to, std::int64_t value) {
  const auto element = static_cast<Element>(value);
  std::memcpy(to, &element, sizeof element);
}

// Two 15-bit halves stand for the map x -> a x + b. Composing maps is associative, and swapping
// any two changes the result.
std::int64_t compose(std::int64_t first, std::int64_t second) {
  constexpr std::int64_t half = 1 << 15;
  const std::int64_t a = (first / half) * (second / half) % half;
  const std::int64_t b = ((first % half) * (second / half) + second % half) % half;
  return a * half + b;
}

void compose_ints(void* left, void* right, int* count, MPI_Datatype* /*type*/) {
  const auto* first = static_cast<const int*>(left);
  auto* second = static_cast<int*>(right);
  std::transform(first, first + *count, second, second, compose);
}

// Takes OSU's spelling too: mpi_float for float.
template <class Table>
const auto& look_up(const Table& table, const char* kind, std::string_view name) {
  std::vector<std::string> known;
  for (const auto& entry : table) {
    const std::string upper = upper_case(entry.name);
    if (upper_case(name) == upper || upper_case(name) == "MPI_" + upper) {
      return entry;
    }
    known.emplace_back(entry.name);
  }
  throw InputError(unknown_name(kind, name, known));
}

}  // namespace

Reduction::Reduction(const std::string& type, const std::string& op) {
  const struct {
    const char* name;
    MPI_Datatype handle;
    Bytes size;
    bool is_integer;
    std::int64_t largest_exact;
    void (*store)(std::byte*, std::int64_t);
  } types[] = {{"char", MPI_SIGNED_CHAR, 1, true, 127, store<signed char>},
               {"short", MPI_SHORT, 2, true, 32767, store<short>},
               {"int", MPI_INT, 4, true, INT32_MAX, store<int>},
               {"long", MPI_INT64_T, 8, true, INT32_MAX, store<std::int64_t>},
               {"float", MPI_FLOAT, 4, false, 1 << 24, store<float>},
               {"double", MPI_DOUBLE, 8, false, INT32_MAX, store<double>}};
  const struct {
    const char* name;
    Kind kind;
    MPI_Op handle;
  } ops[] = {{"sum", Kind::sum, MPI_SUM},    {"prod", Kind::prod, MPI_PROD},
             {"min", Kind::min, MPI_MIN},    {"max", Kind::max, MPI_MAX},
             {"band", Kind::band, MPI_BAND}, {"bor", Kind::bor, MPI_BOR},
             {"bxor", Kind::bxor, MPI_BXOR}, {"noncommutative", Kind::noncommutative, MPI_OP_NULL}};

  const auto& chosen_op = look_up(ops, "operation", op);
  kind_ = chosen_op.kind;
  op_name_ = chosen_op.name;
  op_ = chosen_op.handle;
  // A process that only plans or predicts has no MPI, and never applies the operation.
  int has_mpi = 0;
  PMPI_Initialized(&has_mpi);
  if (!is_commutative() && has_mpi != 0) {
    op_ = own_op_.emplace(create_op(compose_ints, false)).get();
  }

  const bool needs_integers = kind_ >= Kind::band;
  const char* const usual_type = needs_integers ? "int" : "float";
  const auto& chosen_type = look_up(types, "type", type.empty() ? usual_type : type);
  type_name_ = chosen_type.name;
  type_ = chosen_type.handle;
  element_size_ = chosen_type.size;
  largest_exact_ = chosen_type.largest_exact;
  store_ = chosen_type.store;
  if ((needs_integers && !chosen_type.is_integer) || (!is_commutative() && type_name_ != "int")) {
    throw InputError(fmt::format("--op {} does not work on {}; use -T int", op_name_, type_name_));
  }
}

std::int64_t Reduction::operand(std::uint64_t key, Rank rank, int ranks) const {
  Random random{key, static_cast<std::uint64_t>(rank)};
  // Each element singles out another rank, so that leaving out any rank shows.
  const auto turn = static_cast<std::int64_t>((key + rank) % ranks);
  switch (kind_) {
    case Kind::sum:
      if (ranks > largest_exact_) {
        return turn < largest_exact_ ? random.below(2) : 0;
      }
      return 1 + random.below(largest_exact_ / ranks);
    case Kind::prod:
      return (2 * random.below(2) - 1) * (turn == 0 ? 2 + random.below(100) : 1);
    case Kind::min:
    case Kind::max:
    case Kind::bxor:
      return random.below(largest_exact_);
    case Kind::band:
      return turn == 0 ? random.below(127) : 127;
    case Kind::bor:
      return turn == 0 ? random.below(127) : 0;
    case Kind::noncommutative:
      // An odd factor loses no information.
      return random.below(1 << 30) | (1 << 15);
  }
  return 0;
}

std::int64_t Reduction::apply(std::int64_t left, std::int64_t right) const {
  switch (kind_) {
    case Kind::sum:
      return left + right;
    case Kind::prod:
      return left * right;
    case Kind::min:
      return std::min(left, right);
    case Kind::max:
      return std::max(left, right);
    case Kind::band:
      return left & right;
    case Kind::bor:
      return left | right;
    case Kind::bxor:
      return left ^ right;
    case Kind::noncommutative:
      return compose(left, right);
  }
  return 0;
}

void Reduction::write_operand(std::byte* element, std::uint64_t key, Rank rank, int ranks) const {
  store_(element, operand(key, rank, ranks));
}

void Reduction::write_result(std::byte* element, std::uint64_t key, RankRange sources,
                             int ranks) const {
  std::int64_t result = operand(key, sources.first, ranks);
  for (Rank rank = sources.first + 1; rank < sources.end; ++rank) {
    result = apply(result, operand(key, rank, ranks));
  }
  store_(element, result);
}

}  // namespace collbench
