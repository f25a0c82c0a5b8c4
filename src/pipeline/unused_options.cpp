#include <algorithm>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "input/format.hpp"
#include "pipeline/defaults.hpp"

namespace blendspace::pipeline {
namespace {

using ingest::Records;
using model::Content;
using recipe::Method;

bool lists(std::string_view names, std::string_view name) {
  return std::ranges::count(words_of(names), name) > 0;
}

bool has_format(const Records& records, const std::function<bool(const input::Format&)>& fits) {
  return std::ranges::any_of(records.account.shards, [&](const model::Shard& shard) {
    return !shard.format.empty() && fits(input::format_named(shard.format));
  });
}

/// What a source must be for the option to act on it; empty if it is.
std::string_view unmet_need(std::string_view option, const recipe::Source& source,
                            const Records& records) {
  const auto unless = [](bool is_met, std::string_view need) { return is_met ? "" : need; };
  const bool asserts = records.content == Content::assertions;
  const auto heeds = [&](const input::Format& format) { return lists(format.heeded, option); };
  const auto is_any_of = [&](std::string_view names) {
    return has_format(records,
                      [&](const input::Format& format) { return lists(names, format.name()); });
  };
  if (option == "vocabulary")
    return unless(has_format(records, heeds), "a bag of words or a Matrix Market file");
  if (lists("row-labels column-labels", option))
    return unless(has_format(records, heeds), "a Matrix Market file");
  if (option == "transpose")
    return unless(has_format(records, heeds), "a matrix, a table or cells");
  if (option == "first-column") return unless(has_format(records, heeds), "a table");
  if (lists("columns separator first-row", option))
    return unless(has_format(records, heeds), "a file with columns");
  if (option == "literals")
    return unless(is_any_of("ntriples turtle rdfxml sparql-json") ||
                      (asserts && source.reading.literals == recipe::Literals::drop),
                  "RDF");
  if (option == "blank-nodes")
    return unless(is_any_of("ntriples turtle rdfxml sparql-json"), "RDF");
  if (lists("names labels senses", option))
    return unless(records.content != Content::documents, "assertions or cells");
  if (lists("language relations exclude-relations relation-map denials words descriptions "
            "attributes same",
            option))
    return unless(asserts, "assertions");
  if (option == "neighbours") return unless(asserts || source.neighbours == 0, "assertions");
  if (option == "stem") return unless(records.has_text() || asserts, "text");
  const bool has_text = records.has_text() || !source.reading.descriptions.empty();
  if (option == "keep-text") return unless(has_text, "text");
  if (option == "stopwords") return unless(has_text || source.reading.words, "text");
  if (option == "ids") return unless(records.account.numbered, "rows or documents without names");
  return "";
}

/// For the options of the whole build, and the per-source ones of a method.
std::string_view unmet_need(std::string_view option, const recipe::Recipe& recipe, bool tunes) {
  const auto unless = [](bool is_met, std::string_view need) { return is_met ? "" : need; };
  const bool has_topics = recipe.has_topics();
  if (option == "validation")
    return unless(recipe.method == Method::cmf || tunes || recipe.learning.learn,
                  "--method cmf or --learn");
  if (lists("judged completeness dimensions passes penalty opposites", option))
    return unless(recipe.learning.learn, "--learn");
  if (lists("regularization tie padding start loss loss-weight unobserved", option))
    return unless(recipe.method == Method::cmf, "--method cmf");
  if (lists("inference beta", option)) return unless(recipe.method == Method::lda, "--method lda");
  if (option == "alpha") return unless(has_topics, "--method lda or plsa");
  if (option == "temper")
    return unless(recipe.method == Method::plsa && !recipe.classic,
                  "--method plsa, without --classic");
  if (option == "solver")
    return unless(recipe.method == Method::svd || recipe.method == Method::pca,
                  "--method svd or pca");
  if (option == "tol") return unless(!has_topics, "a method other than plsa and lda");
  if (option == "balance")
    return unless(!has_topics || recipe.balance == recipe::Balance::none,
                  "a method other than plsa and lda");
  if (option == "bridge-layout") return unless(!recipe.bridges.empty(), "a --bridge");
  if (option == "checkpoint-every") return unless(!recipe.checkpoint.empty(), "--checkpoint");
  return "";
}

}  // namespace

void check_method_options(const recipe::Recipe& recipe, bool tunes) {
  std::set<std::string> said;
  const auto check = [&](const auto& options, const auto& owner) {
    for (const auto& option : options) {
      const std::string_view need = unmet_need(option.name, recipe, tunes);
      if (!need.empty() && option.get(owner) != option.get({}) && said.insert(option.name).second)
        log::warn(fmt::format("--{} is ignored, since it needs {}", option.name, need));
    }
  };
  check(recipe::build_options(), recipe);
  for (const recipe::Source& source : recipe.sources) check(recipe::source_options(), source);
}

void check_source_options(const recipe::Recipe& recipe, const std::vector<std::size_t>& positions,
                          const std::vector<Records>& given) {
  constexpr std::string_view shape_the_model =
      "vocabulary row-labels column-labels transpose columns names descriptions attributes same";
  for (const recipe::Option<recipe::Source>& option : recipe::source_options()) {
    // A value for all sources is in place if one of them can use it.
    std::map<std::string, std::vector<std::string>> idle_sources;
    std::set<std::string> used_values{option.get({})};
    std::string_view need;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const recipe::Source& source = recipe.sources[positions[i]];
      if (const std::string_view unmet = unmet_need(option.name, source, given[i]); unmet.empty()) {
        used_values.insert(option.get(source));
      } else {
        idle_sources[option.get(source)].push_back(source.name);
        need = unmet;
      }
    }
    for (const auto& [value, names] : idle_sources) {
      if (used_values.contains(value)) continue;
      const std::string cause = fmt::format("--{} is for {}, and so does not apply to source {}",
                                            option.name, need, join(names, ", "));
      if (lists(shape_the_model, option.name))
        fail<UsageError>("{}; leave it out, or set --format", cause);
      log::warn(cause);
    }
  }
}

}  // namespace blendspace::pipeline
