#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "query/spellings.hpp"
#include "text/analyser.hpp"

namespace blendspace::query {

/// Finds concepts by the stems of their words, and without regard to stop words: `dog` for `dogs`,
/// and `ride bicycle` for `riding a bicycle`. In a bridged model, `prefix` names the source to look
/// in.
class Stems {
 public:
  Stems(const model::StoredModel& opened, const Spellings& spellings)
      : model_(opened), spellings_(spellings) {}

  /// The shortest concept that has just the stems of the text, or `no_item`.
  Item find(const std::string& prefix, std::string_view text) const;

  struct Parts {
    std::vector<Item> concepts;
    /// The words that are in none of those, and how many are.
    std::vector<std::string> unknown;
    Index known_words = 0;
  };
  /// The concepts within a text, from left to right, each as long as it can be.
  Parts parts(const std::string& prefix, std::string_view text) const;

 private:
  using Terms = std::span<const text::Analyser::Term>;
  text::Analyser make_analyser() const;
  Item find_terms(const text::Analyser& analyser, const std::string& prefix, Terms terms) const;

  const model::StoredModel& model_;
  const Spellings& spellings_;
  Pool<text::Analyser> analysers_;
};

}  // namespace blendspace::query
