#include "recipe/collective.hpp"

namespace blendspace::recipe {

const Options<Collective>& collective_options() {
  static const Options<Collective> options{
      real(&Collective::regularization, "regularization", Range::non_negative,
           "cmf: the penalty on the factors' size"),
  };
  return options;
}

const Options<BlockLoss>& block_loss_options() {
  static const Options<BlockLoss> options{
      choice(&BlockLoss::loss, "loss", "squared|logistic|poisson", "cmf: the source's loss"),
  };
  return options;
}

}  // namespace blendspace::recipe
