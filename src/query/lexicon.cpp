#include "query/lexicon.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "core/printable.hpp"
#include "core/strings.hpp"
#include "text/analyser.hpp"
#include "text/labels.hpp"

namespace blendspace::query {
namespace {

using model::Kind;

std::string_view without_prefix(std::string_view label, std::string_view prefix) {
  return label.substr(label.starts_with(prefix) ? prefix.size() : 0);
}

std::string plain_relation(std::string_view relation) {
  std::string plain = text::fold_case(text::short_relation(relation));
  std::erase_if(plain, [](char c) { return c == '_' || c == ' ' || c == '-'; });
  return plain;
}

}  // namespace

void require_utf8(std::string_view text) {
  if (!text::is_utf8(text))
    fail("'{}' is not valid UTF-8; give the text as UTF-8", text::excerpt(text));
}

Item Lexicon::exact(std::string_view label, Kind kind) const {
  return kind == Kind::concept_label ? model_.find_concept(label)
                                     : model_.find_column(label, model::slot_of(kind));
}

Item Lexicon::through_alias(std::string_view key) const {
  const Index place = alias_keys_.find(key);
  return place < 0 ? no_item : exact(alias_labels_[place]);
}

/// What may stand before a label: that of the source which `text` names, or else any.
std::vector<std::string> Lexicon::prefixes(std::string_view text, int source) const {
  std::vector<std::string> all{""};
  for (int s = 0; s < std::ssize(model_.description.sources); ++s) {
    const std::string prefix = model_.description.sources[s].prefix();
    if (prefix.empty()) continue;
    if (text.starts_with(prefix)) return {prefix};
    all.insert(s == source ? all.begin() : all.end(), prefix);
  }
  return all;
}

Item Lexicon::spelt_otherwise(const std::string& prefix, std::string_view word) const {
  const std::string folded_word = text::fold_label(word);
  std::string joined = folded_word;
  std::ranges::replace(joined, ' ', '_');
  const std::string_view without_sense =
      word.substr(0, word.size() - text::ConceptUri(word).sense.size());
  // An IRI that folds like another one shows its language or its namespace.
  const text::Iri iri(word);
  const std::string in_language =
      iri.is_title ? fmt::format("{}@{}", folded_word, iri.language) : folded_word;
  const std::string in_namespace =
      iri.space.empty() ? folded_word : fmt::format("{} ({})", folded_word, iri.space);
  for (const std::string& spelling :
       {std::string(word), with_wide_controls_restored(word), std::string(without_sense),
        in_language, in_namespace, folded_word, joined, "/c/en/" + joined}) {
    if (const Item item = exact(prefix + spelling); item != no_item) return item;
    if (const Item item = through_alias(prefix + spelling); item != no_item) return item;
  }
  for (const model::SourceSummary& source : model_.description.sources) {
    if (source.analysis.stem.empty() || words_of(word).size() != 1) continue;
    const std::string stem = text::Analyser(source.analysis.stem, {}).term_of(word).stem;
    if (const Item item = through_alias(prefix + text::stem_key(stem)); item != no_item)
      return item;
  }
  return no_item;
}

Item Lexicon::find_spelt(const std::string& clean, int source) const {
  if (const Item item = exact(clean); item != no_item || clean.empty()) return item;
  for (const std::string& prefix : prefixes(clean, source)) {
    if (const Item item = spelt_otherwise(prefix, without_prefix(clean, prefix)); item != no_item)
      return item;
  }
  return no_item;
}

std::vector<Item> Lexicon::folding_alike(const std::string& clean, int source) const {
  std::vector<Item> alike;
  for (const std::string& prefix : prefixes(clean, source)) {
    const std::string_view word = without_prefix(clean, prefix);
    for (const Item item : spellings.with_key(prefix + text::fold_label(word))) {
      // Two IRIs that differ name different things, however they end.
      if (text::Iri(word).name.empty() ||
          text::Iri(without_prefix(model_.label(item), prefix)).name.empty())
        alike.push_back(item);
    }
    if (!alike.empty()) break;
  }
  std::ranges::sort(alike, {},
                    [&](Item item) { return std::pair(model_.label(item).size(), item); });
  return alike;
}

Item Lexicon::find(std::string_view text, int source) const {
  require_utf8(text);
  const std::string clean = text::clean_label(text);
  if (const Item item = find_spelt(clean, source); item != no_item || clean.empty()) return item;
  const std::vector<Item> alike = folding_alike(clean, source);
  return alike.empty() ? no_item : alike.front();
}

Item Lexicon::find_quickly(std::string_view text) const {
  return text::is_utf8(text) ? find_spelt(text::clean_label(text), any_source) : no_item;
}

Stems::Parts Lexicon::concepts_in(std::string_view text) const {
  Stems::Parts best;
  for (const std::string& prefix : prefixes(text, any_source)) {
    Stems::Parts found = stems_.parts(prefix, without_prefix(text, prefix));
    if (found.known_words > best.known_words || best.concepts.empty()) best = std::move(found);
  }
  return best;
}

std::vector<Item> Lexicon::spelt_nearly(std::string_view text) const {
  const std::string wanted = text::fold_label(text);
  const std::size_t most = std::min<std::size_t>(3, (wanted.size() + 1) / 4);
  constexpr std::size_t shown = 5;
  const bool names_source = wanted.find(':') != std::string::npos;
  const std::vector<std::string> starts =
      names_source ? std::vector<std::string>{""} : prefixes("", any_source);
  std::map<Item, std::size_t> distances;
  // A search within one more edit costs many times as much, so it is made only if it is needed.
  for (std::size_t distance = 0; distance <= most && distances.size() < shown; ++distance) {
    for (const std::string& prefix : starts) {
      const auto add = [&](std::string_view /*key*/, Item item) {
        if (names_source || prefix.empty() == (model_.own_source(item) < 0))
          distances.try_emplace(item, distance);
      };
      spellings.for_each_near(prefix, wanted, distance, add);
      if (const std::string plain = text::without_accents(wanted); plain != wanted)
        spellings.for_each_near(prefix, plain, distance, add);
      for (const char* sense_mark : {".", "@", "^", " ("}) {
        if (distance == 0) spellings.for_each_starting(prefix + wanted + sense_mark, add);
      }
    }
  }
  Best best(shown);
  for (const auto& [item, distance] : distances) best.offer(item, -static_cast<double>(distance));
  std::vector<Item> items;
  for (const Scored& found : best.take()) items.push_back(found.item);
  return items;
}

std::string Lexicon::respelt_phrase(std::string_view text) const {
  std::vector<std::string> words;
  for (const std::string_view word : words_of(text)) {
    if (concepts_in(word).unknown.empty()) {
      words.emplace_back(word);
      continue;
    }
    const std::vector<Item> near = spelt_nearly(word);
    if (near.empty()) return "";
    words.push_back(model_.label(near.front()));
  }
  const std::string phrase = join(words, " ");
  return phrase == text ? "" : phrase;
}

std::string Lexicon::suggestions(std::string_view text, Kind kind) const {
  constexpr std::size_t longest = 100;
  if (kind != Kind::concept_label || text.size() > longest) return "";
  std::vector<std::string> labels;
  for (const Item item : spelt_nearly(text)) labels.push_back("'" + model_.label(item) + "'");
  if (!labels.empty() || words_of(text).size() < 2) return join(labels, ", ");
  const std::string phrase = respelt_phrase(text);
  return phrase.empty() ? "" : "'" + phrase + "'";
}

std::string Lexicon::taken_as(std::string_view text, std::span<const Item> items) const {
  std::vector<std::string> labels;
  labels.reserve(items.size());
  for (const Item item : items) labels.push_back("'" + model_.label(item) + "'");
  return fmt::format("the model has no '{}', so it was taken as {}", text::clean_label(text),
                     join(labels, " and "));
}

Item Lexicon::find_whole(std::string_view text, Warnings& warnings, Kind preferred) const {
  const std::string clean = text::is_utf8(text) ? text::clean_label(text) : "";
  for (const Kind kind : {preferred, Kind::concept_label, Kind::document, Kind::column}) {
    if (const Item item = exact(clean, kind); item != no_item) return item;
    for (const std::string& prefix :
         kind == Kind::concept_label ? std::vector<std::string>() : prefixes(clean, any_source)) {
      if (const Item item = prefix.empty() ? no_item : exact(prefix + clean, kind); item != no_item)
        return item;
    }
  }
  if (const Item item = find(text); item != no_item) {
    if (const auto alike = find_spelt(clean, any_source) == no_item
                               ? folding_alike(clean, any_source)
                               : std::vector<Item>();
        alike.size() > 1)
      warnings.push_back(fmt::format("'{}' was taken as '{}', but could also be '{}'", clean,
                                     model_.label(item), model_.label(alike[1])));
    return item;
  }
  if (preferred != Kind::concept_label) return no_item;
  for (const std::string& prefix : prefixes(clean, any_source)) {
    const Item item = stems_.find(prefix, without_prefix(clean, prefix));
    if (item == no_item) continue;
    warnings.push_back(taken_as(clean, {&item, 1}));
    return item;
  }
  return no_item;
}

Item Lexicon::require(std::string_view text, Warnings& warnings, Kind preferred) const {
  if (const Item item = find_whole(text, warnings, preferred); item != no_item) return item;
  // In most phrases the last part is what the others describe.
  const Item last = require_phrase(text, preferred).back();
  warnings.push_back(taken_as(text, {&last, 1}));
  return last;
}

std::vector<Item> Lexicon::require_parts(std::string_view text, Warnings& warnings,
                                         Kind preferred) const {
  if (const Item item = find_whole(text, warnings, preferred); item != no_item) return {item};
  std::vector<Item> parts = require_phrase(text, preferred);
  warnings.push_back(taken_as(text, parts));
  return parts;
}

std::vector<Item> Lexicon::require_phrase(std::string_view text, Kind preferred) const {
  const std::string clean = text::clean_label(text);
  if (preferred == Kind::concept_label && words_of(clean).size() > 1) {
    const Stems::Parts parts = concepts_in(clean);
    if (parts.unknown.empty() && !parts.concepts.empty()) return parts.concepts;
  }
  fail("the model has no {} '{}'; {}", kind_name(preferred), text::excerpt(text),
       remedy_for(clean, preferred));
}

std::string Lexicon::remedy_for(std::string_view text, Kind kind) const {
  const std::string close = suggestions(text, kind);
  return close.empty() ? "check the spelling, or add a source that has it"
                       : "did you mean " + close + "?";
}

int Lexicon::find_relation(std::string_view text) const {
  const std::vector<std::string>& relations = model_.relations;
  auto found = std::ranges::lower_bound(relations, text);
  if (found == relations.end() || *found != text) {
    const std::string plain = plain_relation(text);
    const bool is_iri = !text::Iri(text).name.empty();
    const auto fits = [&](const std::string& relation) {
      return plain_relation(relation) == plain && !(is_iri && !text::Iri(relation).name.empty());
    };
    found = std::ranges::count_if(relations, fits) == 1 ? std::ranges::find_if(relations, fits)
                                                        : relations.end();
  }
  return found != relations.end() ? static_cast<int>(found - relations.begin()) : -1;
}

int Lexicon::require_relation(std::string_view text) const {
  if (const int relation = find_relation(text); relation >= 0) return relation;
  if (model_.relations.empty())
    fail("{} has no relations, since it was not built from assertions", model_.file.path());
  constexpr std::size_t shown = 12;
  constexpr std::size_t far = 30;
  std::vector<std::string> names = model_.relations;
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    return edit_distance(plain_relation(text.substr(0, 100)), plain_relation(name), far);
  });
  names.resize(std::min(names.size(), shown));
  fail("the model has no relation '{}'; did you mean {}?", text::excerpt(text), join(names, ", "));
}

int Lexicon::source_named(std::string_view name) const {
  return name.empty() ? any_source : static_cast<int>(model_.recipe.source_index(name));
}

}  // namespace blendspace::query
