#include "graph/statements.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/sorted.hpp"
#include "graph/features.hpp"
#include "model/older/graph.hpp"

namespace blendspace::graph {

Statements::Statements(const model::StoredModel& opened)
    : model_(opened), weights_(model::relative_weights(opened.recipe, opened.description.sources)) {
  for (std::size_t s = 0; s < weights_.size(); ++s)
    contradictions_.emplace_back(opened.file, model::schema::BlockPaths(s));
}

void Statements::append(model::Item named, std::uint32_t source, Index first, Index end,
                        std::vector<SourceEdge>& all) const {
  const bool is_upright = model_.is_row(named);
  const model::StoredBlock& block = model_.blocks[source];
  const std::ptrdiff_t earlier = std::ssize(all);
  for (Index place = block.columns.lower_bound(first);
       place < block.columns.size() && block.columns[place] < end; ++place) {
    const Index column = block.columns[place];
    const Slot slot = model_.slots[column];
    if (is_upright && (!model::is_feature(slot) || model_.named_rows[column] != named)) continue;
    for (Index i = block.starts[place], stop = block.starts[place + 1]; i < stop; ++i) {
      const model::Statement statement = contradictions_[source].statement(i, block.values[i]);
      if (is_upright) {
        all.push_back({slot, source, block.rows[i], statement});
      } else if (model_.kind(block.rows[i]) == model::Kind::feature) {
        // In a transposed source, a concept's column holds the features that it fills.
        const model::Feature feature = feature_in_row(model_, block.rows[i]);
        if (feature.named != model::no_item)
          all.push_back({mirror(feature.slot), source, feature.named, statement});
      }
    }
  }
  if (!is_upright) std::ranges::sort(all.begin() + earlier, all.end(), {}, &SourceEdge::key);
  std::ranges::inplace_merge(all, all.begin() + earlier, {}, &SourceEdge::key);
}

std::vector<SourceEdge> Statements::of(model::Item named) const {
  std::vector<SourceEdge> all;
  if (!model_.has_cells) return all;
  const Index own = model_.column_of(named);
  const auto [first, end] =
      model_.is_row(named) ? model_.columns_naming(model_.label(named)) : std::pair(own, own + 1);
  for (std::uint32_t s = 0; s < weights_.size(); ++s) append(named, s, first, end, all);
  return all;
}

Parties Statements::parties(std::span<const SourceEdge> statements) const {
  Parties found;
  for (const SourceEdge& each : statements) {
    const std::string& name = model_.description.sources[each.source].name;
    if (each.statement.asserts()) found.asserting.push_back(name);
    if (each.statement.denies()) found.denying.push_back(name);
  }
  return found;
}

Parties Statements::parties(Triple triple) const {
  const std::vector<SourceEdge> all = of(triple.start);
  return parties(with_key(all, std::pair<Slot, Index>(forwards(triple.relation), triple.end),
                          &SourceEdge::key));
}

Arrays Statements::lay_out_graph(std::optional<std::size_t> only_source) const {
  const model::Description& description = model_.description;
  const Index items = description.rows + (model_.is_transposed() ? description.columns : 0);
  if (items > most_concepts)
    fail("a graph has at most {} concepts; prune the sources with --min-degree",
         with_commas(most_concepts));
  std::vector<std::uint32_t> heard;
  std::vector<LogSum> totals(weights_.size());
  for (std::uint32_t s = 0; s < weights_.size(); ++s) {
    if (s != only_source.value_or(s) ||
        description.sources[s].content != model::Content::assertions)
      continue;
    heard.push_back(s);
    totals[s].add(model_.blocks[s].values.span(0, model_.blocks[s].values.size()));
  }
  recipe::Recipe recipe = model_.recipe;
  // Alone, a source has its full say.
  for (recipe::Source& source : recipe.sources) source.weight = only_source ? 1 : source.weight;
  EdgeMaker maker(recipe, description.sources, codes_of(model_), totals);

  Arrays arrays;
  std::vector<SourceEdge> all;
  Index end = 0;
  for (model::Item named = 0; named < items; ++named) {
    check_in();
    // Rows and columns are both sorted by label, so the rows meet their columns in order.
    const Index first = model_.is_row(named) ? end : model_.column_of(named);
    end = first + (model_.is_row(named) ? 0 : 1);
    while (model_.is_row(named) && end < description.columns && model_.named_rows[end] <= named)
      ++end;
    all.clear();
    for (const std::uint32_t source : heard) append(named, source, first, end, all);
    arrays.add_concept(maker.edges_of(all));
  }
  return arrays;
}

const model::Datasets& OpenGraph::datasets() const {
  return datasets_.get([&] { return model::older::with_graph_and_rules(model_.file); });
}

const Graph& OpenGraph::operator*() const {
  return graph_.get([&] {
    if (datasets().has(model::schema::graph::ends)) return Graph(datasets(), codes_of(model_));
    const bool has_assertions = model_.has_cells && !model_.relations.empty();
    return Graph((has_assertions ? statements_.lay_out_graph() : Arrays()).into_datasets(),
                 codes_of(model_));
  });
}

}  // namespace blendspace::graph
