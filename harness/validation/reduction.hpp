#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "collectives/runtime/mpi/handles.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// The type and operation of a benchmarked reduction, and operands whose result is exact in any
// order, so that it can be computed here and compared bit for bit. MPI is no reference.
class Reduction {
 public:
  // Throws InputError.
  Reduction(const std::string& type, const std::string& op);

  const std::string& type_name() const { return type_name_; }
  const std::string& op_name() const { return op_name_; }
  Bytes element_size() const { return element_size_; }
  bool is_commutative() const { return kind_ != Kind::noncommutative; }
  MPI_Datatype type() const { return type_; }
  MPI_Op op() const { return op_; }

  // Each writes one element, which `key` determines.
  void write_operand(std::byte* element, std::uint64_t key, Rank rank, int ranks) const;
  void write_result(std::byte* element, std::uint64_t key, RankRange sources, int ranks) const;

 private:
  enum class Kind { sum, prod, min, max, band, bor, bxor, noncommutative };

  std::int64_t operand(std::uint64_t key, Rank rank, int ranks) const;
  std::int64_t apply(std::int64_t left, std::int64_t right) const;

  std::string type_name_;
  std::string op_name_;
  MPI_Datatype type_;
  Bytes element_size_;
  std::int64_t largest_exact_;
  void (*store_)(std::byte*, std::int64_t);
  Kind kind_;
  MPI_Op op_;
  std::optional<OwnedOp> own_op_;
};

}  // namespace collbench
