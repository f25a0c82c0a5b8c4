#include "recipe/collective.hpp"

namespace blendspace::recipe {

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

}  // namespace blendspace::recipe
