#pragma once

#include "recipe/option.hpp"

#include <optional>
#include <string>

namespace blendspace::recipe {

enum class Loss { squared, logistic, poisson };
enum class Start { svd, random };

/// The settings of collective factorisation.
struct Collective {
  std::optional<double> regularization;
  std::optional<double> tie;
  double padding = 1;
  Start start = Start::svd;
  std::string validation;
};

/// Its settings for one source.
struct BlockLoss {
  Loss loss = Loss::squared;
  double weight = 1;
  std::optional<double> unobserved;
};

const Options<Collective>& collective_options();
const Options<BlockLoss>& block_loss_options();

}  // namespace blendspace::recipe
