#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/analyser.hpp"

/// Text about a concept, read alike when a model is built and when a question brings some.
///
/// It is kept as a *bag*: five sorted lists of words, which are its head, the first word after
/// that, the next two, the next four, and the rest. The *head* is what stands before an early comma
/// or colon, as the name does in "dog, a tame canid". So a bag says which words came early, but
/// does not have the running text.
namespace blendspace::text {

/// With `keeps_text`, the text itself is kept after the lists.
std::string description_bag(const Analyser& analyser, std::string_view text, bool keeps_text);
/// One that is all head.
std::string name_bag(const Analyser& analyser, std::string_view name);
/// Empty unless it was kept.
std::string_view kept_text_in(std::string_view bag);

/// Ids have digits, and names seldom do.
bool may_be_name(std::string_view label);

/// A stem, or a run of letters from the concept's name.
struct ConceptTerm {
  /// A run of letters has a space before it, which no stem has.
  std::string term;
  /// A spelling of the stem.
  std::string word;
  /// How often it came, where late words count less.
  float count = 0;
  /// Up to 1, by how early it stands in a description. 0 if it is in the name alone.
  float prominence = 0;
  bool is_in_name = false;

  bool is_letters() const { return term.starts_with(' '); }
};

/// Of all of a concept's bags together, ascending. Without a `name`, which is a bag too, the heads
/// are its name.
std::vector<ConceptTerm> concept_terms(std::span<const std::string_view> bags,
                                       std::string_view name = {});

/// The inverse document frequency of a term that `holders` of the `described` concepts have.
float term_rarity(double holders, double described);
/// A term's weight for a concept, before that concept's weights are brought to length 1.
float term_weight(float count, float rarity);

/// The label of a stem's column in the matrix.
inline std::string description_column(std::string_view stem) {
  return "(described with) " + std::string(stem);
}

}  // namespace blendspace::text
