#pragma once

#include <span>

#include "parallel/comm.hpp"
#include "predict/predictor.hpp"

namespace blendspace::learning {

struct JudgedTriple {
  Triple triple;
  bool is_true;
};

/// Collective. Corrects the confidences of `rankers` by how those of `earlier` fared on all ranks'
/// verdicts.
///
/// People review the top of a list, so the verdicts alone would say little of other scores. The log
/// of the odds is therefore only scaled and shifted, as far as they call for. Assertions that the
/// sources have, and those that they lack, are corrected apart.
void heed_verdicts(parallel::Comm comm, const predict::Predictor& earlier,
                   std::span<const JudgedTriple> verdicts, predict::Rankers& rankers);

}  // namespace blendspace::learning
