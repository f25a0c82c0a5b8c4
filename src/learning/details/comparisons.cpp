// Finds which differences of attributes tell a slot's assertions from random pairs.

#include <algorithm>
#include <cmath>
#include <map>

#include "core/log.hpp"
#include "core/sorted.hpp"
#include "learning/details/details.hpp"
#include "learning/mining/by_concept.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {
namespace {

using predict::AttributeValue;
using predict::Comparison;

constexpr std::size_t most_sampled_assertions = 3000;
/// Each is also paired with the answers of so many others.
constexpr std::size_t random_pairings = 3;
/// With more, the pairs of one assertion would cost too much.
constexpr std::size_t most_attributes_compared = 24;
constexpr std::size_t most_comparisons_of_a_sort = 5;
/// Of the G-test, on 15 degrees of freedom. Noise passes it less than once in a million tries.
constexpr double least_test_statistic = 80;

/// The bins are cut at 0, and at these quantiles of the assertions' differences and of the random
/// pairs'. The outer ones find where the assertions stop.
constexpr std::array quantiles_of_asserted{0.01, 0.04, 0.15, 0.32, 0.5, 0.68, 0.85, 0.96, 0.99};
constexpr std::array quantiles_of_random{0.08, 0.28, 0.5, 0.72, 0.92};
static_assert(quantiles_of_asserted.size() + quantiles_of_random.size() + 2 == Comparison::bins);

struct Differences {
  std::vector<double> asserted;
  std::vector<double> random;
};

struct Judged {
  Comparison comparison;
  double statistic = 0;
};

Judged judge(std::pair<std::uint32_t, std::uint32_t> attributes, Differences& found) {
  Judged judged{{attributes.first, attributes.second}};
  if (found.asserted.empty() || found.random.empty()) return judged;
  Comparison& comparison = judged.comparison;
  std::ranges::sort(found.asserted);
  std::ranges::sort(found.random);
  const auto at = [](const std::vector<double>& sorted, double quantile) {
    return sorted[static_cast<std::size_t>(quantile * static_cast<double>(sorted.size()))];
  };
  comparison.usual_difference = at(found.asserted, 0.5);
  auto* edge = comparison.edges.begin() + 1;
  // A bin takes its lower edge, so an upper quantile's own value must lie just below its edge.
  for (const double quantile : quantiles_of_asserted)
    *edge++ = quantile > 0.5 ? std::nextafter(at(found.asserted, quantile), INFINITY)
                             : at(found.asserted, quantile);
  for (const double quantile : quantiles_of_random) *edge++ = at(found.random, quantile);
  std::ranges::sort(comparison.edges);

  const auto count_in = [&](const std::vector<double>& sorted, std::size_t bin) {
    const auto from = [&](std::size_t i) {
      return i == 0                  ? sorted.begin()
             : i == Comparison::bins ? sorted.end()
                                     : std::ranges::lower_bound(sorted, comparison.edges.at(i - 1));
    };
    return static_cast<double>(from(bin + 1) - from(bin));
  };
  const double share = static_cast<double>(found.asserted.size()) /
                       static_cast<double>(found.asserted.size() + found.random.size());
  const auto deviance = [](double seen, double expected) {
    return seen > 0 ? 2 * seen * std::log(seen / expected) : 0;
  };
  for (std::size_t bin = 0; bin < Comparison::bins; ++bin) {
    const double asserted = count_in(found.asserted, bin);
    const double random = count_in(found.random, bin);
    judged.statistic += deviance(asserted, share * (asserted + random)) +
                        deviance(random, (1 - share) * (asserted + random));
    // One more assertion in each bin, and random pairs to match, keep a thin bin near 0.
    comparison.log_ratios.at(bin) =
        static_cast<float>(std::log((asserted + 1) / (random * share / (1 - share) + 1)));
  }
  return judged;
}

class ComparisonMiner {
 public:
  ComparisonMiner(const Mining& mining, const predict::Attributes& attributes)
      : graph_(mining.graph), features_(mining.base.session.features), attributes_(attributes) {}

  void mine(Slot slot, Buffer<Comparison>& kept) {
    const std::vector<Posed> sample = sample_of(slot);
    differences_.clear();
    for (std::size_t i = 0; i < sample.size(); ++i) {
      add_differences(sample[i], sample[i].answer, &Differences::asserted);
      Random random(mix(slot, i));
      for (std::size_t p = 0; p < random_pairings; ++p)
        add_differences(sample[i], sample[random.below(sample.size())].answer,
                        &Differences::random);
    }
    std::vector<Judged> all;
    for (auto& [attributes, found] : differences_) all.push_back(judge(attributes, found));
    std::ranges::stable_sort(all, std::greater(), &Judged::statistic);
    std::array<std::size_t, 2> of_sort{};
    for (const auto& [comparison, statistic] : all) {
      const bool is_beside = comparison.named_attribute == Comparison::of_other_answers;
      if (statistic >= least_test_statistic &&
          of_sort.at(is_beside ? 1 : 0)++ < most_comparisons_of_a_sort)
        kept.push_back(comparison);
    }
  }

 private:
  std::span<const AttributeValue> values_of(Concept concept_id) const {
    const std::span<const AttributeValue> all = attributes_.of(concept_id);
    return all.first(std::min(all.size(), most_attributes_compared));
  }

  /// Of those whose answer has an attribute.
  std::vector<Posed> sample_of(Slot slot) const {
    // Where few concepts have attributes, more must be looked at.
    constexpr std::size_t most_looked_at = 10 * most_sampled_assertions;
    const std::span<const model::Feature> holders = features_.of(slot);
    const std::size_t of_each =
        most_looked_at / std::clamp<std::size_t>(holders.size(), 1, most_looked_at);
    std::vector<Posed> found;
    for_each_spaced(holders, most_looked_at, [&](const model::Feature& holder) {
      const auto named = static_cast<Concept>(holder.named);
      for_each_spaced(graph_.run(holder.named, slot).ends, of_each, [&](Concept answer) {
        if (!attributes_.of(answer).empty() && answer != named)
          found.emplace_back(triple_of(named, slot, answer), model::open_side(slot));
      });
    });
    std::vector<Posed> sample;
    for_each_spaced(found, most_sampled_assertions,
                    [&](const Posed& each) { sample.push_back(each); });
    return sample;
  }

  void add_differences(const Posed& asked, Concept answer, std::vector<double> Differences::*sort) {
    if (answer == asked.named) return;
    const graph::Run run = graph_.run(asked.named, asked.slot);
    for (const AttributeValue& value : values_of(answer)) {
      const auto add = [&](std::uint32_t attribute, double number) {
        (differences_[{value.attribute, attribute}].*sort).push_back(value.number - number);
      };
      if (const auto middle = attributes_.middle_of(run, asked.answer, value.attribute))
        add(Comparison::of_other_answers, *middle);
      if (!is_forwards(asked.slot)) continue;
      for (const AttributeValue& own : values_of(asked.named)) add(own.attribute, own.number);
    }
  }

  const graph::Graph& graph_;
  const graph::Features& features_;
  const predict::Attributes& attributes_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Differences> differences_;
};

}  // namespace

void mine_comparisons(parallel::ArraySink& sink, const Mining& mining,
                      const predict::Attributes& attributes) {
  const parallel::Comm comm = mining.base.comm;
  const auto slots = parallel::Partition::even(comm, model::slot_count(mining.graph.codes.stated));
  Lists<Comparison> lists;
  comm.agree([&] {
    ComparisonMiner miner(mining, attributes);
    Progress progress("comparing attributes");
    for (auto slot = static_cast<Slot>(slots.begin()); slot < slots.end(); ++slot) {
      if (model::is_feature(slot)) miner.mine(slot, lists.rows);
      lists.end_list();
      progress.update(static_cast<double>(lists.sizes.size()), static_cast<double>(slots.size()));
    }
  });
  sink.write_offsets(model::schema::learned::comparison_starts, lists.starts());
  parallel::write_structs<std::uint64_t>(sink, model::schema::learned::comparisons, lists.rows);
  log::note(fmt::format("found {} that assertions follow",
                        counted(comm.sum(std::ssize(lists.rows)), "comparison of attributes",
                                "comparisons of attributes")));
}

}  // namespace blendspace::learning
