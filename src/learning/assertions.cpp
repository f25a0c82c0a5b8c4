#include "learning/assertions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "core/sorted.hpp"
#include "model/array.hpp"
#include "model/contradictions.hpp"
#include "model/layout.hpp"
#include "model/schema.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::learning {

namespace {

/// One source's word on a triple.
struct Statement {
  Triple key() const { return triple; }

  Triple triple;
  std::uint32_t source;
  model::Statement statement;
};

/// Appends an even share of one source's cells, each as the triple that it stands for. Returns how
/// many name a concept that pruning took out of the rows.
Index read_cells(const Base& base, std::uint32_t source, Buffer<Statement>& statements) {
  const model::schema::Block block(source);
  const model::Array<Index> all_starts(base.file.file(), block.starts);
  const auto cells = parallel::Partition::even(base.comm, all_starts[all_starts.size() - 1]);
  const Index first = all_starts.lower_bound(cells.begin());
  const Index count = all_starts.lower_bound(cells.end()) - first;
  if (count == 0) return 0;
  const Buffer<Index> starts = base.file.read<Index>(block.starts, first, count + 1);
  const Buffer<Index> columns = base.file.read<Index>(block.columns, first, count);
  const Index spanned = columns.back() - columns.front() + 1;
  const auto slots =
      base.file.read<model::Slot>(model::schema::column_slots, columns.front(), spanned);
  const auto named_rows =
      base.file.read<Index>(model::schema::named_rows, columns.front(), spanned);
  const auto rows =
      base.file.read<Concept>(block.rows, starts.front(), starts.back() - starts.front());
  const auto values =
      base.file.read<double>(block.values, starts.front(), starts.back() - starts.front());
  const model::Contradictions contradictions(base.file.file(), block);
  Index unnamed = 0;
  for (Index j = 0; j < count; ++j) {
    const model::Slot slot = slots[columns[j] - columns.front()];
    const Index named = named_rows[columns[j] - columns.front()];
    if (!model::is_feature(slot)) continue;
    if (named < 0) {
      unnamed += starts[j + 1] - starts[j];
      continue;
    }
    const Step step = model::open_side(slot) == model::Side::end
                          ? learned::forwards(model::relation_of(slot))
                          : learned::backwards(model::relation_of(slot));
    for (Index i = starts[j] - starts.front(); i < starts[j + 1] - starts.front(); ++i) {
      statements.push_back({learned::triple_of(static_cast<Concept>(named), step, rows[i]), source,
                            contradictions.statement(starts.front() + i, values[i])});
    }
  }
  return unnamed;
}

template <class Item>
Buffer<Item> send_to_starts(const Base& base, std::span<const Item> items) {
  std::vector<int> owners;
  owners.reserve(items.size());
  for (const Item& item : items) owners.push_back(base.owners.owner(item.triple.start));
  return parallel::Route(base.comm, owners).send(items);
}

/// An assertion fills two cells, of which pruning may have left one.
Buffer<Statement> read_statements(const Base& base, bool reports_pruned) {
  Buffer<Statement> statements;
  Index unnamed = 0;
  base.comm.agree([&] {
    for (std::uint32_t s = 0; s < base.recipe.sources.size(); ++s) {
      if (base.recipe.sources[s].weight > 0) unnamed += read_cells(base, s, statements);
    }
  });
  if (const Index all = base.comm.sum(unnamed); all > 0 && reports_pruned)
    log::note(fmt::format("{} a concept that was pruned, and cannot be learned from",
                          counted(all, "cell names", "cells name")));
  statements = send_to_starts<Statement>(base, statements);
  const auto key = [](const Statement& each) { return std::pair(each.triple, each.source); };
  std::ranges::sort(statements, {}, key);
  erase_repeats(statements, key);
  return statements;
}

/// What a statement adds to the side that it is on. One that contradicts itself in a draw denies.
double log_value(const model::Statement& statement) {
  return std::log1p(statement.value != 0 ? std::abs(statement.value) : statement.opposed);
}

/// What turns a source's log(1 + value) into a strength: the mean becomes the source's weight,
/// relative to the heaviest source. So the unit of its values does not matter.
std::vector<double> strength_factors(const Base& base, const Buffer<Statement>& statements) {
  const std::vector<recipe::Source>& sources = base.recipe.sources;
  std::vector<double> sums(sources.size(), 0);
  std::vector<double> counts(sources.size(), 0);
  for (const Statement& each : statements) {
    sums[each.source] += log_value(each.statement);
    counts[each.source] += 1;
  }
  base.comm.reduce_in_place(sums);
  base.comm.reduce_in_place(counts);
  double heaviest = 0;
  for (std::size_t s = 0; s < sources.size(); ++s)
    heaviest = std::max(heaviest, sums[s] > 0 ? sources[s].weight : 0);
  std::vector<double> factors(sources.size(), 0);
  for (std::size_t s = 0; s < sources.size(); ++s) {
    if (sums[s] > 0) factors[s] = sources[s].weight / heaviest * counts[s] / sums[s];
  }
  return factors;
}

learned::SourceBits bit_of(const std::string& source, std::span<const std::string> channels) {
  const auto position =
      static_cast<std::size_t>(std::ranges::find(channels, source) - channels.begin());
  return position == channels.size() ? 0 : 1U << std::min(position, learned::source_channels - 1);
}

}  // namespace

Assertions read_assertions(const Base& base, std::span<const std::string> channels) {
  const Buffer<Statement> statements = read_statements(base, true);
  const std::vector<double> factors = strength_factors(base, statements);
  std::vector<learned::SourceBits> bits;
  bits.reserve(factors.size());
  for (const recipe::Source& source : base.recipe.sources)
    bits.push_back(bit_of(source.name, channels));

  Assertions assertions;
  model::for_each_testimony<Statement>(
      statements, model::relative_weights(base.recipe, base.description.sources),
      [&](std::span<const Statement> run, const model::Testimony& testimony) {
        const bool is_asserted = testimony.finding() == model::Finding::asserted;
        if (!is_asserted && testimony.finding() != model::Finding::denied) return;
        Assertion assertion{run[0].triple, 0, 0};
        for (const Statement& each : run) {
          if ((each.statement.value > 0) != is_asserted) continue;
          assertion.strength +=
              static_cast<float>(factors[each.source] * log_value(each.statement));
          assertion.sources |= bits[each.source];
        }
        if (!is_asserted)
          assertion.triple.relation = base.codes().denial_of(assertion.triple.relation);
        if (assertion.strength > 0) assertions.push_back(assertion);
      });
  std::ranges::sort(assertions, {}, &Assertion::triple);
  return assertions;
}

void save_doubts(parallel::ArraySink& sink, const Base& base) {
  const std::vector<double> weights =
      model::relative_weights(base.recipe, base.description.sources);
  const auto is_light = [](double weight) { return weight > 0 && weight < model::veto_weight; };
  if (std::ranges::none_of(weights, is_light)) return;
  std::vector<std::uint32_t> triples;
  std::vector<float> penalties;
  model::for_each_testimony<Statement>(
      read_statements(base, false), weights,
      [&](std::span<const Statement> run, const model::Testimony& testimony) {
        if (testimony.finding() != model::Finding::doubted) return;
        const Triple& triple = run[0].triple;
        triples.insert(triples.end(), {triple.start, triple.relation, triple.end});
        penalties.push_back(testimony.penalty());
      });
  if (!base.comm.any(!penalties.empty())) return;
  sink.write(model::schema::learned::doubted_triples, triples, 3);
  sink.write(model::schema::learned::doubt_penalties, penalties);
}

Assertions deal(const Base& base, std::span<const Assertion> assertions) {
  Assertions dealt = send_to_starts(base, assertions);
  std::ranges::sort(dealt, {}, &Assertion::triple);
  return dealt;
}

StringTable owned_labels(const Base& base) {
  return base.file.read_strings(model::schema::row_labels, base.owners.begin(), base.owners.size());
}

}  // namespace blendspace::learning
