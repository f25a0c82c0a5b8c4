#include "recipe/recipe.hpp"

#include <algorithm>
#include <array>

#include "core/strings.hpp"

namespace blendspace::recipe {

const Options<Topics>& topic_options() {
  static const Options<Topics> options{
      choice(&Topics::inference, "inference", "gibbs|variational", "how LDA is fitted"),
      real(&Topics::alpha, "alpha", Range::positive, "LDA's prior per topic; learned unless given"),
      real(&Topics::beta, "beta", Range::positive, "LDA's prior per word; learned unless given"),
      real(&Topics::temper, "temper", Range::fraction,
           "pLSA's inverse temperature; 1, as under --classic, is plain EM"),
  };
  return options;
}

const Options<Collective>& collective_options() {
  static const Options<Collective> options{
      real(&Collective::regularization, "regularization", Range::non_negative,
           "cmf: the penalty on the factors' size"),
      real(&Collective::tie, "tie", Range::non_negative,
           "cmf: how firmly a feature's vector follows from its relation and its concept"),
      real(&Collective::padding, "padding", Range::fraction,
           "cmf: how much cells outside every block, such as a bridge's empty corner, count beside "
           "unobserved ones"),
      choice(&Collective::start, "start", "svd|random", "cmf: the first factors"),
      path(&Collective::validation, "validation", "FILE",
           "held-out triples, on which cmf stops, tune chooses, and learn fits its ranker"),
  };
  return options;
}

const Options<BlockLoss>& block_loss_options() {
  static const Options<BlockLoss> options{
      choice(&BlockLoss::loss, "loss", "squared|logistic|poisson", "cmf: the source's loss"),
      real(&BlockLoss::weight, "loss-weight", Range::positive, "cmf: multiplies that loss"),
      real(&BlockLoss::unobserved, "unobserved", Range::fraction,
           "cmf: the weight of a cell that the source lacks"),
  };
  return options;
}

bool Learning::joins_opposites(const std::string& relation) const {
  if (!opposites.empty()) return std::ranges::count(opposites, relation) > 0;
  const std::string name = lower_ascii(relation);
  return std::ranges::any_of(
      std::array{"antonym", "opposite", "disjoint", "distinctfrom"},
      [&](const char* word) { return name.find(word) != std::string::npos; });
}

const Options<Learning>& learning_options() {
  static const Options<Learning> options{
      unset_by_default(
          flag(&Learning::learn, "learn", "also learn to predict, as `blendspace learn` does")),
      path(&Learning::judged, "judged", "FILE",
           "learn: start, relation, end and a 1 or 0, or a rating, to calibrate confidence on"),
      real(&Learning::completeness, "completeness", Range::fraction,
           "learn: the share of what is true that the sources have, in place of its estimate"),
      integer(&Learning::dimensions, "dimensions", 1,
              "learn: the complex numbers in a concept's vector, rounded up to eights; 128 for all "
              "but huge graphs"),
      unset_by_default(integer(&Learning::passes, "passes", 1,
                               "learn: the most passes over the assertions, 40 unless given")),
      real(&Learning::penalty, "penalty", Range::non_negative,
           "learn: the penalty on the vectors' size; by default larger for a sparser graph"),
      list(
          &Learning::opposites, "opposites",
          "learn: the relations that join opposites, or none; by default those named like Antonym"),
  };
  return options;
}

}  // namespace blendspace::recipe
