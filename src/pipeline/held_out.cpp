#include "pipeline/held_out.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "blend/steps.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/random.hpp"
#include "ingest/names.hpp"
#include "ingest/reading_plan.hpp"
#include "input/relation_rules.hpp"
#include "text/labels.hpp"

namespace blendspace::pipeline {
namespace {

constexpr std::size_t most_validated = 20'000;
constexpr double most_sampled = 2'000;

class AssertionSink : public input::TripleSink {
 public:
  AssertionSink(const recipe::Reading& reading, std::string prefix)
      : reading_(reading), rules_(reading), prefix_(std::move(prefix)) {}

  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view /*language*/) override {
    const input::RelationRule rule = rules_.rule_for(relation);
    if (weight * rule.factor <= 0 || !rule.asserts()) return;
    ++met;
    if (rule.inverted) std::swap(start, end);
    kept.insert({prefix_ + ingest::spelling_of(start, reading_),
                 reading_.labels == recipe::Labels::fold
                     ? std::string(text::short_relation(rule.relation))
                     : rule.relation,
                 prefix_ + ingest::spelling_of(end, reading_)});
    if (kept.size() > most_validated) kept.erase(kept.begin());
  }

  struct ByHash {
    static std::uint64_t code(const LabelledTriple& a) {
      return mix(mix(hash(a[0]), hash(a[1])), hash(a[2]));
    }
    bool operator()(const LabelledTriple& a, const LabelledTriple& b) const {
      return code(a) < code(b);
    }
  };
  std::set<LabelledTriple, ByHash> kept;
  Index met = 0;

 private:
  const recipe::Reading& reading_;
  input::RelationRules rules_;
  std::string prefix_;
};

/// Both cells of each assertion, with its concepts numbered by `dictionary`.
std::vector<methods::HeldOutCell> numbered(const blend::Blend& blend,
                                           const parallel::Dictionary& dictionary,
                                           const std::vector<LabelledTriple>& assertions) {
  StringTable concepts;
  for (const LabelledTriple& assertion :
       blend.comm.is_root() ? std::span(assertions) : std::span<const LabelledTriple>()) {
    concepts.push_back(assertion[0]);
    concepts.push_back(assertion[2]);
  }
  const Buffer<Index> found = parallel::look_up(blend.comm, dictionary, concepts);
  const std::vector<Index> ids = blend.comm.all_gather(std::vector(found.begin(), found.end()));
  std::vector<methods::HeldOutCell> cells;
  for (std::size_t i = 0; i < assertions.size(); ++i) {
    const Index start = ids[2 * i];
    const Index end = ids[2 * i + 1];
    if (start < 0 || end < 0 || !std::ranges::binary_search(blend.relations, assertions[i][1]))
      continue;
    const model::Slot slot = blend::start_slot(blend.relations, assertions[i][1]);
    cells.insert(cells.end(), {{start, end, slot}, {end, start, model::mirror(slot)}});
  }
  std::erase_if(
      cells, [&](const methods::HeldOutCell& cell) { return !dictionary.owners.owns(cell.named); });
  return cells;
}

}  // namespace

std::vector<LabelledTriple> read_validation(const Prepared& prepared) {
  const recipe::Recipe& recipe = prepared.recipe;
  const recipe::Source& first = recipe.sources.front();
  std::vector<LabelledTriple> assertions;
  prepared.blend.comm.agree([&] {
    AssertionSink sink(first.reading, recipe.is_bridged(first.name) ? first.name + ":" : "");
    input::read_alone({.paths = {recipe.collective.validation}}, sink);
    if (sink.kept.empty())
      fail("{} has no true triples; check the path", recipe.collective.validation);
    assertions.assign(sink.kept.begin(), sink.kept.end());
    if (assertions.size() == most_validated)
      log::note(fmt::format("{}: judging on an even sample of {} of its {} triples",
                            recipe.collective.validation, with_commas(most_validated),
                            with_commas(sink.met)));
  });
  return assertions;
}

std::vector<LabelledTriple> sample_assertions(const Prepared& prepared, std::size_t source) {
  const blend::Blend& blend = prepared.blend;
  const blend::Block& block = blend.blocks[source];
  const double share = std::min(0.1, 2 * most_sampled / blend.comm.sum<double>(block.rows.size()));
  std::vector<Index> starts;
  std::vector<std::string> words;
  for (std::size_t j = 0; j < block.keys.size(); ++j) {
    const model::Slot slot = blend::slot_in(block.keys[j]);
    if (!model::is_feature(slot) || model::open_side(slot) != model::Side::start) continue;
    const LocalIndex name = blend::name_of(block.keys[j]);
    for (std::size_t i = block.starts[j]; i < block.starts[j + 1]; ++i) {
      const Index start = blend.touched[block.rows[i]];
      if (block.values[i] <= 0 || Random(mix(mix(prepared.recipe.seed, start),
                                             mix(blend.names.owners.begin() + name, slot)))
                                          .uniform() >= share)
        continue;
      starts.push_back(start);
      words.insert(words.end(), {"", blend.relations[model::relation_of(slot)],
                                 std::string(blend.names.owned[name])});
    }
  }
  std::vector<Index> wanted = starts;
  std::ranges::sort(wanted);
  const StringTable labels =
      parallel::Halo(blend.comm, blend.names.owners, wanted).fetch(blend.names.owned);
  for (std::size_t i = 0; i < starts.size(); ++i)
    words[3 * i] = labels[std::ranges::lower_bound(wanted, starts[i]) - wanted.begin()];
  words = blend.comm.all_gather(words);
  std::vector<LabelledTriple> assertions;
  for (std::size_t i = 0; i < words.size(); i += 3)
    assertions.push_back({words[i], words[i + 1], words[i + 2]});
  if (assertions.empty())
    fail(
        "source {} has too few assertions to hold any out; give a file with --validation or "
        "--similarity",
        block.summary.name);
  return assertions;
}

void withhold(Prepared& prepared, const std::vector<LabelledTriple>& assertions) {
  blend::Blend& blend = prepared.blend;
  std::set<std::pair<blend::ColumnKey, Index>> withheld;
  std::vector<LabelledTriple> with_mirrors = assertions;
  for (const auto& [start, relation, end] : assertions) {
    if (prepared.recipe.is_symmetric(relation)) with_mirrors.push_back({end, relation, start});
  }
  for (const auto& [row, named, slot] : numbered(blend, blend.names, with_mirrors))
    withheld.emplace(blend::column_key(named - blend.names.owners.begin(), slot), row);
  for (blend::Block& block : blend.blocks) {
    keep_cells(block, [&](blend::ColumnKey key, LocalIndex row, double /*value*/) {
      return !withheld.contains({key, blend.touched[row]});
    });
  }
}

std::vector<methods::HeldOutCell> cells_of(const Prepared& prepared,
                                           const std::vector<LabelledTriple>& assertions) {
  std::vector<methods::HeldOutCell> cells =
      numbered(prepared.blend,
               {prepared.axes.named_rows, row_labels(prepared.blend, prepared.axes)}, assertions);
  if (!prepared.blend.comm.any(!cells.empty()))
    fail("no triple of {} has concepts and a relation that the sources have; check its spelling",
         prepared.recipe.collective.validation);
  // Each triple has two cells.
  if (const Index unknown = std::ssize(assertions) - prepared.blend.comm.sum(std::ssize(cells)) / 2;
      unknown > 0)
    log::note(fmt::format("{}: left out {} with a concept or a relation that the sources lack",
                          prepared.recipe.collective.validation, counted(unknown, "triple")));
  return cells;
}

}  // namespace blendspace::pipeline
