#pragma once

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

}  // namespace blendspace::recipe
