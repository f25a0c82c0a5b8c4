#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recipe/option.hpp"

namespace blendspace::recipe {

enum class Inference { gibbs, variational };

/// The settings of pLSA and LDA.
struct Topics {
  Inference inference = Inference::gibbs;
  std::optional<double> alpha;
  std::optional<double> beta;
  double temper = 0.85;
};

const Options<Topics>& topic_options();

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

/// The settings of `learn`. It shares --validation with collective factorisation.
struct Learning {
  /// Whether `opposites` names the relation, or without that option, whether its own name says so.
  bool joins_opposites(const std::string& relation) const;
  bool learn = false;
  std::string judged;
  std::optional<double> completeness;
  std::optional<Index> dimensions;
  Index passes = 40;
  std::optional<double> penalty;
  std::vector<std::string> opposites;
};

const Options<Learning>& learning_options();

}  // namespace blendspace::recipe
