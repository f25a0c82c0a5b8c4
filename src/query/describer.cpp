#include "query/describer.hpp"

#include <algorithm>

namespace blendspace::query {

const text::Analyser& ConceptDescriber::analyser_for(std::string_view label) {
  const std::vector<model::SourceSummary>& sources = model_.description.sources;
  const int keeper = model::source_keeping(label, sources);
  if (const auto made = analysers_.find(keeper); made != analysers_.end()) return made->second;
  const auto described = std::ranges::find_if(sources, [](const model::SourceSummary& source) {
    return !source.description_analysis.stem.empty();
  });
  const auto source = keeper >= 0                  ? keeper
                      : described != sources.end() ? described - sources.begin()
                                                   : 0;
  model::Analysis analysis = sources[source].description_analysis;
  if (analysis.stem.empty()) {
    const std::string language = text::language_name(model_.recipe.sources[source].reading.stem);
    analysis = {language, text::default_stopwords(language), true};
  }
  return analysers_.try_emplace(keeper, analysis.stem, analysis.stopwords, analysis.keeps_signs)
      .first->second;
}

std::string ConceptDescriber::bag_of(std::string_view label, std::string_view text) {
  return text::description_bag(analyser_for(label), text, false);
}

std::vector<text::ConceptTerm> ConceptDescriber::terms_of(std::string_view label, bool is_named,
                                                          std::span<const std::string_view> bags) {
  std::string_view name = label;
  if (model::source_keeping(label, model_.description.sources) >= 0)
    name.remove_prefix(name.find(':') + 1);
  // Things that share a name have their ids after it.
  if (name.ends_with(')') && !text::may_be_name(name)) name = name.substr(0, name.rfind(" ("));
  return text::concept_terms(
      bags, is_named || text::may_be_name(name) ? text::name_bag(analyser_for(label), name) : "");
}

}  // namespace blendspace::query
