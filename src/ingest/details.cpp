#include "ingest/details.hpp"

#include <algorithm>
#include <cmath>

#include "core/interner.hpp"
#include "core/sorted.hpp"
#include "core/strings.hpp"
#include "input/pipes.hpp"
#include "parallel/join.hpp"
#include "text/description.hpp"

namespace blendspace::ingest {
namespace {

/// As against predicates.
bool names_files(const std::string& value) {
  return input::is_pipe(value) ||
         std::ranges::find(recipe::reading_options(), recipe::descriptions_format,
                           &recipe::OptionInfo::name)
             ->is_path(value);
}

/// A file for several bridged sources may say `SOURCE:label`.
void keep_own(const recipe::Recipe& recipe, const std::string& source, StringPairs& details) {
  StringPairs own;
  for (std::size_t i = 0; i < details.size(); ++i) {
    const std::string_view label = details.keys[i];
    const std::string_view prefix = label.substr(0, label.find(':'));
    if (prefix == label || !recipe.is_bridged(prefix)) {
      own.push_back(label, details.values[i]);
    } else if (prefix == source) {
      own.push_back(label.substr(prefix.size() + 1), details.values[i]);
    }
  }
  details = std::move(own);
}

/// Collective. For each of `stems`, the sum over all ranks of its `counts`.
std::vector<double> summed_by_stem(parallel::Comm comm, const StringTable& stems,
                                   std::span<const Index> counts) {
  StringPairs parts;
  for (std::size_t t = 0; t < stems.size(); ++t)
    parts.push_back(stems[t], std::to_string(counts[t]));
  const StringTable sums =
      parallel::join_by_key(comm, parts, stems, [](std::string_view /*stem*/, Values of_ranks) {
        Index sum = 0;
        for (const std::string_view count : of_ranks) sum += parse_integer(count).value_or(0);
        return std::to_string(sum);
      });
  std::vector<double> numbers;
  numbers.reserve(sums.size());
  for (std::size_t t = 0; t < sums.size(); ++t)
    numbers.push_back(parse_number(sums[t]).value_or(0));
  return numbers;
}

}  // namespace

std::vector<recipe::Change> detail_files(parallel::Comm comm, const recipe::Source& source) {
  const recipe::Reading& reading = source.reading;
  std::vector<recipe::Change> steps;
  if (!reading.descriptions.empty() && comm.any(names_files(reading.descriptions)))
    steps.push_back(
        recipe::Change::of_details(reading.descriptions, recipe::descriptions_format, reading));
  if (!reading.attributes.empty())
    steps.push_back(
        recipe::Change::of_details(reading.attributes, recipe::attributes_format, reading));
  if (!reading.same.empty())
    steps.push_back(recipe::Change::of_details(reading.same, recipe::same_format, reading));
  return steps;
}

void share_out_details(parallel::Comm comm, const recipe::Recipe& recipe,
                       std::vector<Records>& sources) {
  for (const auto table : detail_tables) {
    std::vector<std::size_t> holders;
    for (std::size_t s = 0; s < sources.size(); ++s) {
      if (!comm.any((sources[s].*table).size() > 0)) continue;
      holders.push_back(s);
      if (recipe.is_bridged(recipe.sources[s].name))
        keep_own(recipe, recipe.sources[s].name, sources[s].*table);
    }
    if (holders.size() < 2) continue;
    // Each detail's claims sort so: those of sources that name its concept, and then by source.
    StringPairs claims;
    std::vector<StringTable> details(sources.size());
    std::vector<std::vector<bool>> is_named(sources.size());
    for (const std::size_t s : holders) {
      const StringPairs& own = sources[s].*table;
      is_named[s] = parallel::are_among(comm, sources[s].labels, own.keys);
      for (std::size_t i = 0; i < own.size(); ++i) {
        details[s].push_back(fmt::format("{}\n{}", own.keys[i], own.values[i]));
        claims.push_back(details[s][i], is_named[s][i] ? "+" : fmt::format("{:08}", s));
      }
    }
    for (const std::size_t s : holders) {
      const StringTable first = parallel::first_values(comm, claims, details[s]);
      const std::string own_claim = fmt::format("{:08}", s);
      (sources[s].*table).keep_if([&](std::size_t i) {
        return is_named[s][i] || first[i] == own_claim;
      });
    }
  }
}

Records description_cells(parallel::Comm comm, const StringPairs& descriptions) {
  Records cells{.content = model::Content::cells};
  Interner stems;
  std::vector<Index> holders;
  parallel::for_each_key(comm, descriptions, [&](std::string_view label, Values written) {
    std::vector<std::string_view> bags(written.begin(), written.end());
    erase_repeats(bags);
    const LocalIndex row = cells.add_label(label);
    for (const text::ConceptTerm& term : text::concept_terms(bags)) {
      if (term.is_letters()) continue;
      const auto [stem, is_new] = stems.add(term.term);
      if (is_new) holders.push_back(0);
      ++holders[stem];
      cells.add({row, 0, stem, term.count});
    }
  });
  const auto rows = static_cast<LocalIndex>(cells.labels.size());
  const auto described = comm.sum<double>(rows);
  const std::vector<double> frequencies = summed_by_stem(comm, stems.strings(), holders);
  for (std::size_t t = 0; t < frequencies.size(); ++t)
    cells.add_label(text::description_column(stems.strings()[t]));
  std::vector<double> squares(rows, 0.0);
  for (Buffer<Record>& piece : cells.pieces) {
    for (Record& cell : piece) {
      cell.weight = text::term_weight(static_cast<float>(cell.weight),
                                      text::term_rarity(frequencies[cell.end], described));
      cell.end += rows;
      squares[cell.start] += cell.weight * cell.weight;
    }
  }
  for (Buffer<Record>& piece : cells.pieces) {
    for (Record& cell : piece) cell.weight /= std::sqrt(squares[cell.start]);
  }
  return cells;
}

}  // namespace blendspace::ingest
