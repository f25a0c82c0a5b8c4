#pragma once

#include <optional>

#include "learning/details/details.hpp"

namespace blendspace::curation {

/// A model's descriptions and names: as it has learned them, or else indexed for this job.
class TextEvidence {
 public:
  /// Collective.
  TextEvidence(parallel::Comm comm, const query::Session& session) {
    if (session.predictor.is_learned()) {
      comm.agree([&] { texts_ = session.predictor->known.details.texts; });
      return;
    }
    if (session.model.is_transposed()) return;
    std::optional<store::Reader> reader;
    comm.agree([&] { reader.emplace(session.model.file.path()); });
    // Without an output, temporary files go where a job's do.
    recipe::Recipe recipe = session.model.recipe;
    recipe.output.clear();
    texts_ = index_.emplace(learning::Base{comm, session, reader.value(), recipe}).details().texts;
  }

  /// Null if it has neither.
  const predict::Texts* texts() const { return texts_; }

 private:
  std::optional<learning::DetailIndex> index_;
  const predict::Texts* texts_ = nullptr;
};

}  // namespace blendspace::curation
