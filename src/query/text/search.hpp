#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "blendspace/questions.hpp"
#include "query/session.hpp"

namespace blendspace::query {

enum class Ranking { latent, keyword, conceptual, mixed };

/// @throws UsageError for another name.
Ranking ranking_named(std::string_view name);

struct SearchOptions {
  Ranking ranking = Ranking::mixed;
  /// Text that counts against a document.
  std::string against;
  /// Keeps the documents of this category, or of this source.
  std::string category;
  std::string source;
  Index top = 10;
};

/// @throws InputError if the model knows no word of the text.
std::vector<Scored> search(Session& session, std::string_view text, const SearchOptions& options);

/// Documents like those that a reader liked, which are left out.
std::vector<Scored> recommend(Session& session, std::span<const std::string> liked,
                              const SearchOptions& options);

/// For each document its title, and the passage that has the most words of `wanted`; for want of
/// any, its beginning. One whose text was not kept has neither.
std::vector<Excerpt> excerpts(const Session& session, std::span<const std::string> labels,
                              std::string_view wanted);

}  // namespace blendspace::query
