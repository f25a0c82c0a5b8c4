#include "model/older/gaps.hpp"

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "core/log.hpp"
#include "model/array.hpp"
#include "model/schema.hpp"

namespace blendspace::model::older {
namespace {

bool has_uncounted_phrases(const File& file) {
  return file.has(schema::phrases) && !file.has(schema::phrase_documents);
}

}  // namespace

void complete(Description& description) {
  description.lacks_history |=
      description.updates == 0 && description.figures.contains("changed_share");
  for (SourceSummary& source : description.sources) {
    for (Shard& shard : source.account.shards) {
      if (shard.name.empty()) shard.name = shard.path.substr(shard.path.rfind('/') + 1);
    }
    // These formats have no ids but numbers.
    for (const char* format : {"lines", "ldac", "uci"})
      source.account.numbered |=
          std::ranges::count(source.account.shards, format, &Shard::format) > 0;
  }
}

void warn_if_recipe_lacks_removals(const Description& description) {
  if (description.lacks_history)
    log::warn(
        "release 1 updated this model and did not record what it removed, so the recipe may bring "
        "that back");
}

void fail_without_records(const File& file, const std::string& source) {
  fail(
      "{} was built by release 1, which did not keep what source {} was before pruning, names, "
      "words, senses or phrases, and its files have changed or gone. An update could not equal a "
      "rebuild; run `blendspace build`, after which updates will",
      file.path(), source);
}

void warn_of_lost_spellings(const std::string& source) {
  log::warn(source +
            ": release 1 did not keep how the documents spelt their terms, so a rebuild may show a "
            "term by another of its spellings");
}

LabellingRule labelling_rule(const File& file) {
  if (file.has(schema::category_limits))
    return {Array<LabelLimits, double>(file, schema::category_limits)[0],
            file.whole<double>(schema::category_scales)};
  return {{.highest_rarity = std::numeric_limits<double>::infinity()},
          std::vector<double>(file.rows(schema::category_levels), 1)};
}

bool may_hand_on_phrases(const File& file, const recipe::Recipe& recipe,
                         const Description& description) {
  const auto is_private = [&](const SourceSummary& source) {
    return !source.analysis.stem.empty() &&
           !recipe.sources[recipe.source_index(source.name)].reading.keep_text;
  };
  if (!has_uncounted_phrases(file) || std::ranges::none_of(description.sources, is_private))
    return true;
  log::warn(
      "the phrases of this model are left out, since an earlier release chose them, and some may "
      "quote a single document; build or update the model again to have them");
  return false;
}

bool has_unasked_word_order(const File& file, const recipe::Recipe& recipe) {
  for (std::size_t s = 0; s < recipe.sources.size(); ++s) {
    if (!recipe.sources[s].reading.keep_text && has_word_order(file, s)) return true;
  }
  return has_uncounted_phrases(file);
}

bool has_identity(const File& checkpoint, const std::string& identity) {
  return !checkpoint.has(schema::checkpoint_identity) ||
         checkpoint.text(schema::checkpoint_identity) == identity;
}

}  // namespace blendspace::model::older
