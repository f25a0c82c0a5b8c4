#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "graph/statements.hpp"
#include "predict/predictor.hpp"
#include "query/predict/blend_factors.hpp"

namespace blendspace::query {

using predict::Basis;

class Given;

/// @throws UsageError for another name than --evidence takes.
Basis basis_named(std::string_view name);

/// What a user must know before taking the confidences of a learned model with these figures for
/// chances of truth. Nothing if they are.
std::optional<std::string> doubt_about_confidence(const std::map<std::string, double>& figures);

/// A model's predictor, which is put together when it is first needed: from what `learn` stored, or
/// else from the blend's factors, rules that are mined on demand, and fixed weights.
class OpenPredictor {
 public:
  OpenPredictor(const Space& space, const graph::OpenGraph& graph, const graph::Features& features,
                const graph::Links& links, const Given* given = nullptr);

  bool is_learned() const { return is_learned_; }
  const predict::Predictor& operator*() const;
  const predict::Predictor* operator->() const { return &**this; }
  /// The same, for what only a learned model can do.
  /// @throws InputError for any other.
  const predict::Predictor& learned() const;

  /// What a question uses if it asks for this: a slim copy and a classic model have the factors
  /// alone.
  /// @throws InputError if the model cannot give it.
  Basis usable(Basis asked) const;
  /// For the best `top` concepts of a source. The question may be asked from any thread.
  predict::Question question(Item named, Slot slot, int source, Index top) const;

  const BlendFactors blend;

 private:
  predict::Details details() const;

  const Space& space_;
  const graph::OpenGraph& graph_;
  const graph::Features& features_;
  const graph::Links& links_;
  const Given* given_;
  bool is_learned_;
  Lazy<predict::Embeddings> embeddings_;
  Lazy<predict::BlendAxes> axes_;
  Lazy<predict::Texts> texts_;
  Lazy<predict::Attributes> attributes_;
  Lazy<predict::Rules> rules_;
  Lazy<predict::Predictor> predictor_;
};

}  // namespace blendspace::query
