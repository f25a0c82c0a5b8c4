#pragma once

#include "recipe/option.hpp"

namespace blendspace::recipe {

enum class Loss { squared, logistic, poisson };

/// The settings of collective factorisation.
struct Collective {
  std::optional<double> regularization;
};

/// Its settings for one source.
struct BlockLoss {
  Loss loss = Loss::squared;
};

const Options<Collective>& collective_options();
const Options<BlockLoss>& block_loss_options();

}  // namespace blendspace::recipe
