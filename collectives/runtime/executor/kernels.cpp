#include "collectives/runtime/executor/kernels.hpp"

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace collbench {
namespace {

enum class Operation { sum, prod, min, max, band, bor, bxor };
enum class Number { other, signed_integer, unsigned_integer, real, complex };

// Combines `width` bytes at a time from `at`, and returns where that no longer fits. Even a single
// element is a vector, since those are not promoted to int, where a product could overflow.
template <class Element, Operation operation, Bytes width>
[[gnu::always_inline]] inline Bytes sweep(const std::byte* left, const std::byte* right,
                                          std::byte* result, Bytes at, Bytes size) {
  using Vector [[gnu::vector_size(width)]] = Element;
  for (; at + width <= size; at += width) {
    Vector a;
    Vector b;
    std::memcpy(&a, left + at, width);
    std::memcpy(&b, right + at, width);
    if constexpr (operation == Operation::sum) {
      b = a + b;
    } else if constexpr (operation == Operation::prod) {
      b = a * b;
    } else if constexpr (operation == Operation::min) {
      b = a < b ? a : b;
    } else if constexpr (operation == Operation::max) {
      b = a > b ? a : b;
    } else if constexpr (operation == Operation::band) {
      b = a & b;
    } else if constexpr (operation == Operation::bor) {
      b = a | b;
    } else {
      b = a ^ b;
    }
    std::memcpy(result + at, &b, width);
  }
  return at;
}

template <class Element, Operation operation>
void baseline_kernel(const std::byte* left, const std::byte* right, std::byte* result, Bytes size) {
  const Bytes rest = sweep<Element, operation, 16>(left, right, result, 0, size);
  sweep<Element, operation, sizeof(Element)>(left, right, result, rest, size);
}

#ifdef __x86_64__
template <class Element, Operation operation>
[[gnu::target("avx2")]] void avx2_kernel(const std::byte* left, const std::byte* right,
                                         std::byte* result, Bytes size) {
  const Bytes rest = sweep<Element, operation, 32>(left, right, result, 0, size);
  sweep<Element, operation, sizeof(Element)>(left, right, result, rest, size);
}
#endif

template <class Element, Operation operation>
Kernel kernel_for([[maybe_unused]] Vectors vectors) {
#ifdef __x86_64__
  if (vectors == Vectors::widest && __builtin_cpu_supports("avx2")) {
    return avx2_kernel<Element, operation>;
  }
#endif
  return baseline_kernel<Element, operation>;
}

// Only comparisons heed the sign: the rest is done unsigned, which wraps.
template <class Unsigned, Operation operation>
Kernel integer_kernel(Number number, Vectors vectors) {
  if constexpr (operation == Operation::min || operation == Operation::max) {
    if (number == Number::signed_integer) {
      return kernel_for<std::make_signed_t<Unsigned>, operation>(vectors);
    }
  }
  return kernel_for<Unsigned, operation>(vectors);
}

template <Operation operation>
Kernel arithmetic_kernel(Number number, Bytes size, Vectors vectors) {
  if (number == Number::complex && operation == Operation::sum) {
    number = Number::real;
    size /= 2;
  }
  if (number == Number::real && size == sizeof(float)) {
    return kernel_for<float, operation>(vectors);
  }
  if (number == Number::real && size == sizeof(double)) {
    return kernel_for<double, operation>(vectors);
  }
  if (number != Number::signed_integer && number != Number::unsigned_integer) {
    return nullptr;
  }
  switch (size) {
    case 1:
      return integer_kernel<std::uint8_t, operation>(number, vectors);
    case 2:
      return integer_kernel<std::uint16_t, operation>(number, vectors);
    case 4:
      return integer_kernel<std::uint32_t, operation>(number, vectors);
    case 8:
      return integer_kernel<std::uint64_t, operation>(number, vectors);
    default:
      return nullptr;
  }
}

template <Operation operation>
Kernel bitwise_kernel(Number number, Bytes /*size*/, Vectors vectors) {
  const bool has_bits = number == Number::signed_integer || number == Number::unsigned_integer;
  return has_bits ? kernel_for<std::uint8_t, operation>(vectors) : nullptr;
}

Number number_of(MPI_Datatype type) {
  using enum Number;
  static const std::pair<MPI_Datatype, Number> known[] = {
      {MPI_DOUBLE, real},
      {MPI_FLOAT, real},
      {MPI_INT, signed_integer},
      {MPI_LONG, signed_integer},
      {MPI_LONG_LONG, signed_integer},
      {MPI_SHORT, signed_integer},
      {MPI_SIGNED_CHAR, signed_integer},
      {MPI_CHAR, std::is_signed_v<char> ? signed_integer : unsigned_integer},
      {MPI_INT8_T, signed_integer},
      {MPI_INT16_T, signed_integer},
      {MPI_INT32_T, signed_integer},
      {MPI_INT64_T, signed_integer},
      {MPI_UNSIGNED, unsigned_integer},
      {MPI_UNSIGNED_LONG, unsigned_integer},
      {MPI_UNSIGNED_LONG_LONG, unsigned_integer},
      {MPI_UNSIGNED_SHORT, unsigned_integer},
      {MPI_UNSIGNED_CHAR, unsigned_integer},
      {MPI_BYTE, unsigned_integer},
      {MPI_UINT8_T, unsigned_integer},
      {MPI_UINT16_T, unsigned_integer},
      {MPI_UINT32_T, unsigned_integer},
      {MPI_UINT64_T, unsigned_integer},
      {MPI_C_FLOAT_COMPLEX, complex},
      {MPI_C_DOUBLE_COMPLEX, complex},
      {MPI_INTEGER, signed_integer},
      {MPI_REAL, real},
      {MPI_DOUBLE_PRECISION, real},
      {MPI_COMPLEX, complex},
      {MPI_DOUBLE_COMPLEX, complex},
  // An MPI without Fortran may lack the sized types.
#ifdef MPI_INTEGER1
      {MPI_INTEGER1, signed_integer},
      {MPI_INTEGER2, signed_integer},
      {MPI_INTEGER4, signed_integer},
      {MPI_INTEGER8, signed_integer},
      {MPI_REAL4, real},
      {MPI_REAL8, real},
#endif
  };
  for (const auto& [handle, number] : known) {
    if (handle == type && type != MPI_DATATYPE_NULL) {
      return number;
    }
  }
  return other;
}

}  // namespace

Kernel find_kernel(MPI_Datatype type, MPI_Op op, Bytes element_size, Vectors vectors) {
  using enum Operation;
  static const std::pair<MPI_Op, Kernel (*)(Number, Bytes, Vectors)> known[] = {
      {MPI_SUM, arithmetic_kernel<sum>}, {MPI_MAX, arithmetic_kernel<max>},
      {MPI_MIN, arithmetic_kernel<min>}, {MPI_PROD, arithmetic_kernel<prod>},
      {MPI_BAND, bitwise_kernel<band>},  {MPI_BOR, bitwise_kernel<bor>},
      {MPI_BXOR, bitwise_kernel<bxor>}};
  for (const auto& [handle, find] : known) {
    if (handle == op) {
      return find(number_of(type), element_size, vectors);
    }
  }
  return nullptr;
}

}  // namespace collbench
