#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "predict/predictor.hpp"
#include "query/space/space.hpp"

namespace blendspace::query {

using learned::Basis;

/// @throws UsageError for another name than --evidence takes.
Basis basis_named(std::string_view name);

constexpr learned::Step step_of(model::Slot slot) {
  return model::open_side(slot) == model::Side::end ? learned::forwards(model::relation_of(slot))
                                                    : learned::backwards(model::relation_of(slot));
}

/// What a user must know before taking the confidences of a learned model with these figures for
/// chances of truth. Nothing if they are.
std::optional<std::string> doubt_about_confidence(const std::map<std::string, double>& figures);

/// What `learn` added to a model, if it did. It is mapped when it is first needed.
class Learned {
 public:
  explicit Learned(const Space& space);

  bool exists() const { return exists_; }
  const learned::Predictor& predictor() const;
  /// What a question uses if it asks for this: a slim copy has the factors alone.
  /// @throws InputError if the model cannot give it.
  Basis usable(Basis asked) const;
  /// For the best `top` concepts of a source. The question may be asked from any thread.
  learned::Question question(Item named, model::Slot slot, int source, Index top) const;

 private:
  const Space& space_;
  bool exists_;
  Lazy<learned::Predictor> predictor_;
};

}  // namespace blendspace::query
