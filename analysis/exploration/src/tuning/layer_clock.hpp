// Finds how long a layer takes once a model has settled into its rhythm.
#pragma once

#include <vector>

#include "vdc/compiler/graph.hpp"
#include "vdc/isa/trace.hpp"

namespace vdc::tuning {

/// An instruction that a compute core reaches once for each layer is one of the layers' loop. The
/// mean time between its turns is a layer's, but for the first, which starts with empty rings.
class LayerClock : public Listener {
 public:
  /// `layers` is at least 3.
  LayerClock(const Program& program, int layers)
      : program_(&program), sms_(program.sms), layers_(layers) {}

  void on_span(const Span& span) override {
    if (span.site.unit != Unit::compute || span.site.step != 0 || span.site.pc < 0) return;
    Core& core = sms_[span.site.sm];
    if (span.site.pc == core.pc) return;
    core.pc = span.site.pc;
    if (core.pc >= std::ssize(core.turns)) core.turns.resize(core.pc + 1);
    Turns& turns = core.turns[core.pc];
    if (++turns.count == 2) turns.second = span.begin;
    turns.last = span.begin;
  }

  /// 0 if no instruction of the repeat came once a layer.
  [[nodiscard]] double layer_us(const Repeat& repeat) const {
    double sum = 0;
    double periods = 0;
    for (int sm = 0; sm < std::ssize(sms_); ++sm) {
      for (int pc = 0; pc < std::ssize(sms_[sm].turns); ++pc) {
        const Turns& turns = sms_[sm].turns[pc];
        const int node = program_->group_of(sm)->compute.origins[pc].operator_index;
        if (turns.count != layers_ || !repeat.holds(node)) continue;
        sum += microseconds(turns.last - turns.second);
        periods += layers_ - 2;
      }
    }
    return periods > 0 ? sum / periods : 0;
  }

 private:
  struct Turns {
    int count = 0;
    Picoseconds second = 0;
    Picoseconds last = 0;
  };
  struct Core {
    int pc = kNone;
    std::vector<Turns> turns;  ///< By pc.
  };

  const Program* program_;
  std::vector<Core> sms_;
  int layers_;
};

}  // namespace vdc::tuning
