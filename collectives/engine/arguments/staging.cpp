#include "collectives/engine/arguments/staging.hpp"

namespace collbench {

void Staging::locate(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout) {
  const bool sends_per_peer = sends_a_block_per_peer(call.collective);
  const bool receives_per_peer = receives_a_block_per_peer(call.collective);
  if (layout.used.input_is_in_output) {
    sent_.locate(call.receive, layout.receive, plan.sent, sends_per_peer || receives_per_peer);
  } else {
    sent_.locate(call.send, layout.send, plan.sent, sends_per_peer);
  }
  if (layout.used.receive) {
    received_.locate(call.receive, layout.receive, plan.received, receives_per_peer);
  } else {
    received_.clear();
  }
}

bool Staging::lies_in_host_memory(const ReadyPlan& plan, const Arguments& call,
                                  const CallLayout& layout) {
  locate(plan, call, layout);
  return sent_.starts_in_host_memory() && received_.starts_in_host_memory();
}

// The larger of input and output contains the other.
Call Staging::pack_in_place(Bytes input_offset) {
  const UserBlocks& whole = sent_.size() > received_.size() ? sent_ : received_;
  if (std::byte* const packed = whole.as_packed()) {
    return {.output = packed};
  }
  staged_output_ = output_.acquire(whole.size());
  sent_.pack_into(staged_output_ + input_offset);
  return {.output = staged_output_};
}

Call Staging::pack_apart(const ReadyPlan& plan, bool may_overlap) {
  std::byte* input = sent_.as_packed();
  std::byte* output = received_.as_packed();
  if (may_overlap && input != nullptr && output != nullptr) {
    // Copying either keeps them apart.
    (sent_.size() <= received_.size() ? input : output) = nullptr;
  }
  if (input == nullptr) {
    input = sent_.pack_into(input_.acquire(sent_.size()));
  }
  if (output == nullptr && !plan.received.empty()) {
    // By the plan, which does not know that a root keeps its block.
    output = staged_output_ =
        output_.acquire(plan.received.back().offset + plan.received.back().size);
  }
  return {input, output};
}

Call Staging::pack(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout) {
  locate(plan, call, layout);
  staged_output_ = nullptr;
  reduction_.reset();
  const bool is_in_output = layout.used.input_is_in_output;
  // MPI forbids one buffer for both, but libraries let it pass for a single element.
  Call packed = plan.input_in_output
                    ? pack_in_place(*plan.input_in_output)
                    : pack_apart(plan, is_in_output || call.send.buffer == call.receive.buffer);
  packed.type = call.send.type;
  packed.op = call.op;
  const TypeShape& shape = is_in_output ? layout.receive : layout.send;
  if (combines(call.collective) && !shape.is_plain()) {
    reduction_.emplace(call.send.type, shape, call.op, layout.commutative);
    packed.type = reduction_->type();
    packed.op = reduction_->op();
  }
  return packed;
}

void Staging::unpack() {
  if (reduction_) {
    reduction_->check();
    reduction_.reset();
  }
  if (staged_output_ != nullptr) {
    received_.unpack_from(staged_output_);
  }
  input_.release();
  output_.release();
}

}  // namespace collbench
