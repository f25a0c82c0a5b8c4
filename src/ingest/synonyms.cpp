#include "ingest/changes.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <set>

#include "ingest/names.hpp"
#include "ingest/same.hpp"
#include "parallel/join.hpp"
#include "text/labels.hpp"

namespace blendspace::ingest {
namespace {

/// How a spelling stands for a concept. The lowest counts.
enum Claim : char { as_given = '0', as_shown, as_alias };

/// `claims` are sorted, and each is a `Claim` and a concept.
std::string only_concept(std::string_view /*spelling*/, Values claims) {
  for (const std::string_view other : claims) {
    if (other.front() == claims.front().front() && other != claims.front()) return "";
  }
  return std::string(claims.front().substr(1));
}

/// Collective. The ids that no record has, but whose names are concepts, as when all that is said
/// of them was said by name. A name that an id in use has means that id.
StringPairs ids_used_by_name(parallel::Comm comm, const StringPairs& names,
                             const StringTable& own) {
  StringPairs best;
  parallel::for_each_key(comm, names, [&](std::string_view id, auto candidates) {
    best.push_back(id, name_in(candidates.front()));
  });
  const std::vector<bool> id_is_used = parallel::are_among(comm, own, best.keys);
  StringTable taken;
  for (std::size_t i = 0; i < best.size(); ++i) {
    if (id_is_used[i]) taken.push_back(best.values[i]);
  }
  const std::vector<bool> is_taken = parallel::are_among(comm, taken, best.values);
  const std::vector<bool> name_is_used = parallel::are_among(comm, own, best.values);
  best.keep_if([&](std::size_t i) { return name_is_used[i] && !is_taken[i]; });
  return best;
}

/// Collective. As `spell_as_concepts`, but for --same. Returns the aliases.
StringPairs spell_by_names(parallel::Comm comm, const Records& records,
                           const recipe::Reading& reading, std::string_view prefix,
                           StringTable& own, StringTable& asked) {
  // As cells, they get no assertions about namesakes.
  Records named{.content = model::Content::cells,
                .aliases = records.aliases,
                .names = records.names,
                .label_nodes = records.label_nodes,
                .literal_forms = records.literal_forms};
  gather_names(comm, reading, named);
  const bool folds = reading.labels == recipe::Labels::fold;
  resolve_labels(comm, std::array{LabelSet{&own, 0, folds}, LabelSet{&asked, 0, folds},
                                  LabelSet{&named.names.keys, 0, folds}});
  bool has_prefix = false;
  for (std::size_t i = 0; i < asked.size(); ++i) has_prefix |= asked[i].starts_with(prefix);
  has_prefix = comm.any(has_prefix);
  if (!has_prefix && !comm.any(named.names.size() + named.aliases.size() > 0)) return {};

  const StringPairs by_name = ids_used_by_name(comm, named.names, own);
  named.labels = own;
  apply_names(comm, named);
  StringPairs claims;
  const auto claim = [&](std::string_view spelling, Claim how, std::string_view label) {
    claims.push_back(spelling, fmt::format("{}{}", static_cast<char>(how), label));
  };
  for (std::size_t i = 0; i < own.size(); ++i) {
    claim(own[i], as_given, named.labels[i]);
    claim(named.labels[i], as_shown, named.labels[i]);
    if (has_prefix) claim(fmt::format("{}{}", prefix, named.labels[i]), as_alias, named.labels[i]);
  }
  for (std::size_t i = 0; i < named.aliases.size(); ++i)
    claim(named.aliases.keys[i], as_alias, named.aliases.values[i]);
  for (std::size_t i = 0; i < by_name.size(); ++i) {
    claim(by_name.keys[i], as_alias, by_name.values[i]);
    claim(text::short_relation(by_name.keys[i]), as_alias, by_name.values[i]);
  }
  const StringTable found = parallel::join_by_key(comm, claims, asked, only_concept);
  const StringTable written = std::exchange(asked, {});
  for (std::size_t i = 0; i < written.size(); ++i)
    asked.push_back(found[i].empty() ? written[i] : found[i]);
  own = std::move(named.labels);
  return std::move(named.aliases);
}

void spell_relations_alike(parallel::Comm comm, const recipe::Reading& reading, StringTable& own,
                           StringTable& asked) {
  if (reading.labels == recipe::Labels::fold)
    return resolve_relations(comm, std::array{LabelSet{&own, 0, true}, LabelSet{&asked, 0, true}});
  std::vector<std::string> iris;
  for (const StringTable* relations : {&own, &asked}) {
    for (std::size_t r = 0; r < relations->size(); ++r) {
      const std::string_view relation = (*relations)[r];
      if (text::short_relation(relation) != relation) iris.emplace_back(relation);
    }
  }
  iris = comm.all_gather(iris);
  std::map<std::string_view, std::set<std::string_view>> by_last_part;
  for (const std::string& iri : iris) by_last_part[text::short_relation(iri)].insert(iri);
  for (StringTable* relations : {&own, &asked}) {
    *relations = respelt(*relations, [&](std::string_view relation) {
      const auto whole = by_last_part.find(relation);
      const bool is_clear = whole != by_last_part.end() && whole->second.size() == 1;
      return is_clear ? *whole->second.begin() : relation;
    });
  }
}

void merge_alike(parallel::Comm comm, const Records& records, const Merges::Vocabulary& known,
                 StringTable& own, StringTable& asked) {
  if (!comm.any(records.same.size() > 0)) return;
  // The label that stays may be another source's.
  const Merges merges(comm, records.same, known, true);
  merges.apply(comm, own);
  merges.apply(comm, asked);
}

}  // namespace

void spell_as_concepts(parallel::Comm comm, const Records& records, const recipe::Reading& reading,
                       std::string_view prefix, StringTable& own, StringTable& asked) {
  const StringPairs aliases = spell_by_names(comm, records, reading, prefix, own, asked);
  merge_alike(comm, records, {own, aliases, reading, std::string(prefix)}, own, asked);
}

void spell_as_relations(parallel::Comm comm, const Records& records, const recipe::Reading& reading,
                        StringTable& own, StringTable& asked) {
  spell_relations_alike(comm, reading, own, asked);
  merge_alike(comm, records, {own, {}, {}}, own, asked);
}

}  // namespace blendspace::ingest
