#include "query/ids.hpp"

#include <algorithm>
#include <numeric>

#include "text/labels.hpp"

namespace blendspace::query {

using model::schema::Pairs;

SourceIds::SourceIds(const model::StoredModel& model)
    : model_(model),
      are_stored_(model.file.has(model::schema::ids)),
      labels_(model.file, Pairs(model::schema::ids).keys),
      ids_(model.file, Pairs(model::schema::ids).labels),
      aliases_(model.file, Pairs(model::schema::aliases).keys),
      aliased_(model.file, Pairs(model::schema::aliases).labels) {}

std::optional<std::string> SourceIds::of(std::string_view label) const {
  if (const Index place = are_stored_ ? labels_.find(label) : -1; place >= 0)
    return std::string(ids_[place]);
  if (are_stored_ || !model_.recipe.has_names()) return {};
  const std::vector<Index>& order = by_label_.get([&] {
    std::vector<Index> all(aliases_.size());
    std::iota(all.begin(), all.end(), 0);
    // A whole id is longer than its last part, which is an alias too.
    std::ranges::sort(all, {},
                      [&](Index i) { return std::pair(aliased_[i], -std::ssize(aliases_[i])); });
    return all;
  });
  const auto found =
      std::ranges::lower_bound(order, label, {}, [&](Index i) { return aliased_[i]; });
  if (found == order.end() || aliased_[*found] != label) return {};
  const std::string_view id = aliases_[*found];
  const bool has_source = model::source_keeping(id, model_.description.sources) >= 0;
  return std::string(id.substr(has_source ? id.find(':') + 1 : 0));
}

std::vector<std::string> SourceIds::labels_with_ids_from(const std::string& start) const {
  std::vector<std::string> found;
  const auto add_if_so = [&](std::string_view label, std::string_view id) {
    if (id.starts_with(start) || text::short_relation(id).starts_with(start))
      found.emplace_back(label);
  };
  const std::vector<recipe::Source>& sources = model_.recipe.sources;
  if (are_stored_ && std::ranges::any_of(sources, [](const recipe::Source& each) {
        return each.reading.labels == recipe::Labels::fold;
      })) {
    // The aliases are folded then, and so are not in the order of the ids.
    for (Index i = 0; i < labels_.size(); ++i) add_if_so(labels_[i], ids_[i]);
    return found;
  }
  for (const model::SourceSummary& source : model_.description.sources) {
    const std::string key = source.prefix() + start;
    for (Index i = aliases_.lower_bound(key); i < aliases_.size() && aliases_[i].starts_with(key);
         ++i)
      add_if_so(aliased_[i], of(aliased_[i]).value_or(""));
  }
  return found;
}

}  // namespace blendspace::query
