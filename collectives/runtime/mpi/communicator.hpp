#pragma once

#include <mpi.h>

#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include "collectives/base/units.hpp"
#include "collectives/runtime/mpi/message_context.hpp"

namespace collbench {

class MpiError : public std::runtime_error {
 public:
  explicit MpiError(int code);
  int code() const { return code_; }

 private:
  int code_;
};

inline void check_mpi(int code) {
  if (code != MPI_SUCCESS) [[unlikely]] {
    throw MpiError{code};
  }
}

// Throws Unsupported for what MPI's int arguments cannot hold.
int to_count(std::int64_t count);

// A group of ranks, and the small exchanges by which they reach the same decision. Values travel as
// raw bytes, so they must be plain data. Destroying one waits for no other rank.
class Communicator {
 public:
  // A private communicator, whose errors come back as MpiError.
  static Communicator duplicate(MPI_Comm original, MPI_Info hints = MPI_INFO_NULL);
  // An application's communicator. Only blocking collectives may use its handle, and only while the
  // application is in a collective call on it. It has no messages() until it is connected.
  static Communicator borrow(MPI_Comm original) { return {original, nullptr}; }

  // For a borrowed communicator it throws Unsupported, on all ranks, where a copy is not safe.
  Communicator private_copy(MPI_Info hints = MPI_INFO_NULL) const;
  // Of a private communicator: the ranks that share memory with this one.
  Communicator on_this_node() const;
  Communicator split(int group) const;
  // Of a private communicator: the same ranks as a graph, for the neighbourhood collectives.
  Communicator with_neighbours(std::vector<Rank> sources, std::vector<Rank> destinations) const;

  Communicator(Communicator&&) = default;
  Communicator& operator=(Communicator&&) = delete;
  ~Communicator() = default;

  MPI_Comm handle() const { return handle_; }
  Rank rank() const { return rank_; }
  int size() const { return size_; }
  bool is_first() const { return rank_ == 0; }
  bool is_borrowed() const { return !owner_; }

  const std::shared_ptr<MessageContext>& messages() const { return messages_; }
  void send_through(std::shared_ptr<MessageContext> messages) { messages_ = std::move(messages); }

  // What the plans on this communicator share, made at its first use.
  template <class State, class... Arguments>
  State& attachment(const Arguments&... arguments) const {
    std::shared_ptr<void>& state = attachments_[typeid(State)];
    if (!state) {
      state = std::make_shared<State>(arguments...);
    }
    return *static_cast<State*>(state.get());
  }

  void barrier() const { check_mpi(PMPI_Barrier(handle_)); }
  std::int64_t max(std::int64_t value) const;
  Time max(Time value) const { return Time{max(value.count())}; }
  bool any(bool value) const { return max(value ? 1 : 0) != 0; }

  // The lowest rank's text that is not empty, on all ranks.
  std::string first_text(std::string text) const;
  // Runs `work` here. If it throws InputError on any rank, all throw the lowest rank's.
  void agree_on_input(const std::function<void()>& work) const;
  // The same for work that only rank 0 does.
  void on_first_rank(const std::function<void()>& work) const {
    agree_on_input(is_first() ? work : [] {});
  }

  template <class Value>
  Value broadcast(Value value, Rank from = 0) const {
    check_mpi(PMPI_Bcast(&value, sizeof value, MPI_BYTE, from, handle_));
    return value;
  }

  // For a string or a vector.
  template <class List>
  List broadcast_list(List list, Rank from = 0) const {
    list.resize(broadcast(list.size(), from));
    check_mpi(PMPI_Bcast(list.data(), bytes_in(list), MPI_BYTE, from, handle_));
    return list;
  }

  template <class Value>
  std::vector<Value> allgather(const Value& value) const {
    std::vector<Value> values(size_);
    check_mpi(PMPI_Allgather(&value, sizeof value, MPI_BYTE, values.data(), sizeof value, MPI_BYTE,
                             handle_));
    return values;
  }

  // Every rank's list, joined in rank order.
  template <class List>
  List allgatherv(const List& list) const {
    const std::vector<int> sizes = allgather(bytes_in(list));
    const int total = to_count(std::accumulate(sizes.begin(), sizes.end(), Bytes{0}));
    std::vector<int> offsets(size_);
    std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), 0);
    List joined;
    joined.resize(total / sizeof(typename List::value_type));
    if (total > 0) {
      check_mpi(PMPI_Allgatherv(list.data(), sizes[rank_], MPI_BYTE, joined.data(), sizes.data(),
                                offsets.data(), MPI_BYTE, handle_));
    }
    return joined;
  }

 private:
  Communicator(MPI_Comm handle, std::shared_ptr<const void> owner);
  static Communicator own(MPI_Comm made);

  template <class List>
  static int bytes_in(const List& list) {
    return to_count(static_cast<Bytes>(list.size() * sizeof(typename List::value_type)));
  }

  MPI_Comm handle_;
  Rank rank_ = 0;
  int size_ = 0;
  std::shared_ptr<const void> owner_;
  std::shared_ptr<MessageContext> messages_;
  mutable std::map<std::type_index, std::shared_ptr<void>> attachments_;
};

// Each rank of `from` as `to` numbers it, or MPI_UNDEFINED.
std::vector<Rank> translate_ranks(MPI_Comm from, MPI_Comm to);

// Open MPI can hang in making a communicator while an MPI_Comm_idup is pending, and nothing tells
// when one has ended. So after this call no borrowed communicator of this process gets a copy.
void note_nonblocking_duplication();

// Lets MPI move whatever is pending in this process, the application's own messages included.
void make_progress(MPI_Comm any);

}  // namespace collbench
