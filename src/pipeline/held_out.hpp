#pragma once

#include <array>
#include <string>
#include <vector>

#include "methods/method.hpp"
#include "pipeline/prepared.hpp"

/// Assertions that a model is judged on. There are few by construction, and every rank has all.
namespace blendspace::pipeline {

/// Start, relation and end, spelt as in the blend.
using LabelledTriple = std::array<std::string, 3>;

/// Collective. The true triples of `recipe.collective.validation`, or an even sample of them.
std::vector<LabelledTriple> read_validation(const Prepared& prepared);

/// Collective. A seeded sample of one source's positive assertions; a tenth of them at most.
std::vector<LabelledTriple> sample_assertions(const Prepared& prepared, std::size_t source);

/// Collective. Takes both cells of each out of every source. No block may be derived yet.
void withhold(Prepared& prepared, const std::vector<LabelledTriple>& assertions);

/// Collective. This rank's share of their cells, for those whose concepts and relation it has.
std::vector<methods::HeldOutCell> cells_of(const Prepared& prepared,
                                           const std::vector<LabelledTriple>& assertions);

}  // namespace blendspace::pipeline
