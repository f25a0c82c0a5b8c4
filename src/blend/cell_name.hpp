#pragma once

#include "blend/blend.hpp"

namespace blendspace::blend {

/// Local. A column's label as the model file has it, spelt out only on demand.
class ColumnLabel {
 public:
  ColumnLabel(const Blend& blend, ColumnKey key) {
    const std::string_view name = blend.names.owned[name_of(key)];
    const model::Slot slot = slot_in(key);
    const bool feature = model::is_feature(slot);
    three_slots_ = feature || model::kind_of(slot) == model::Kind::neighbour;
    if (feature) relation_ = blend.relations[model::relation_of(slot)];
    (feature && model::open_side(slot) == model::Side::end ? start_ : end_) = name;
  }

  std::size_t size() const {
    return start_.size() + relation_.size() + end_.size() + (three_slots_ ? 2 : 0);
  }
  void append_to(std::string& text) const {
    if (three_slots_) text.append(start_).append(1, '\t').append(relation_).append(1, '\t');
    text.append(end_);
  }
  std::string str() const {
    std::string text;
    append_to(text);
    return text;
  }

 private:
  std::string_view start_;
  std::string_view relation_;
  std::string_view end_;
  bool three_slots_;
};

/// Collective. If any raw value of the block is `bad`, throws an InputError on every rank that
/// names the first such cell and its value, followed by `complaint`.
void refuse_cell(const Blend& blend, const Block& block, const std::function<bool(double)>& bad,
                 std::string_view complaint);

}  // namespace blendspace::blend
