#include "learning/ranking/verdicts.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "learning/ranking/newton.hpp"

namespace blendspace::learning {
namespace {

/// How far the scale, and the shift at the verdicts' mean, are expected to be off.
constexpr double scale_spread = 0.4;
constexpr double shift_spread = 1;
/// A rise fades below the reviewed scores, over about their own range. The further off the
/// confidences were, the further it reaches.
constexpr double least_reach = 0.1;
constexpr double reach_per_gap = 20;
/// The order of the scores stays.
constexpr double least_scale = 0.1;

double logit_of(double confidence) {
  constexpr double margin = 1e-7;
  const double chance = std::clamp(confidence, margin, 1 - margin);
  return std::log(chance / (1 - chance));
}

struct Marked {
  double score;
  double confidence;
  double truth;
};

class Correction {
 public:
  /// Local. Without verdicts it changes nothing.
  explicit Correction(std::vector<Marked> marked) {
    if (marked.empty()) return;
    std::ranges::sort(marked, {}, [](const Marked& each) {
      return std::tuple(each.score, each.confidence, each.truth);
    });
    const auto mean_of = [&](auto value) {
      double sum = 0;
      for (const Marked& each : marked) sum += value(each);
      return sum / static_cast<double>(marked.size());
    };
    const double centre = mean_of([](const Marked& each) { return logit_of(each.confidence); });
    const Eigen::Vector2d spreads(scale_spread, shift_spread);
    const auto expand = [&](const Eigen::Vector2d& terms) {
      auto sum = Expansion<2>::of_prior(terms, 1);
      for (const auto& [score, confidence, truth] : marked) {
        const double logit = logit_of(confidence);
        const Eigen::Vector2d inputs = spreads.cwiseProduct(Eigen::Vector2d(logit - centre, 1));
        sum.add_outcome(logit + terms.dot(inputs), inputs, truth, 1);
      }
      return sum;
    };
    const Eigen::Vector2d terms =
        spreads.cwiseProduct(minimise(Eigen::Vector2d(0, 0), expand).first);
    scale = static_cast<float>(std::max(least_scale, 1 + terms[0]));
    shift = static_cast<float>(centre + terms[1] - scale * centre);
    lowest_ = marked.front();
    const double gap = mean_of([](const Marked& each) { return each.truth - each.confidence; });
    const double range = marked[marked.size() / 2].score - lowest_.score;
    reach_ = std::max(least_reach, range) * (1 + reach_per_gap * std::max(0.0, gap));
  }

  float of(float score, float confidence) const {
    const double logit = logit_of(confidence);
    const double reviewed = score < lowest_.score ? logit_of(lowest_.confidence) : logit;
    double change = scale * reviewed + shift - reviewed;
    // That the best rows were right says little of those far below them.
    if (change > 0) change *= std::exp(std::min(0.0, score - lowest_.score) / reach_);
    return static_cast<float>(1 / (1 + std::exp(-(logit + change))));
  }

  float scale = 1;
  float shift = 0;

 private:
  Marked lowest_{};
  double reach_ = 1;
};

}  // namespace

void heed_verdicts(parallel::Comm comm, const predict::Predictor& earlier,
                   std::span<const JudgedTriple> verdicts, predict::Rankers& rankers) {
  for (std::size_t b = 0; b < predict::bases.size(); ++b) {
    const predict::Basis basis = predict::bases[b];
    std::vector<predict::ConfidenceCurve::Point>& points = rankers.curves[b].points;
    std::vector<Marked> missing;
    std::vector<Marked> known;
    comm.agree([&] {
      for (const auto& [triple, is_true] : verdicts) {
        if (!earlier.known.knows(triple.start, basis) || !earlier.known.knows(triple.end, basis) ||
            earlier.known.is_denied(triple))
          continue;
        const bool is_known = earlier.known.graph.has(triple);
        // The factors alone cannot tell what is known, and a plain logistic curve does not.
        if (is_known && (basis == predict::Basis::factors || points.empty())) continue;
        const float score = earlier.score(triple, basis);
        (is_known ? known : missing)
            .push_back({score, earlier.confidence(triple, score, basis), is_true ? 1.0 : 0.0});
      }
    });
    const Correction of_missing(comm.all_gather(missing));
    const Correction of_known(comm.all_gather(known));
    for (predict::ConfidenceCurve::Point& point : points) {
      for (std::size_t s = 0; s < point.confidences.size(); ++s) {
        const bool is_known = s == static_cast<std::size_t>(predict::Standing::known);
        point.confidences[s] =
            (is_known ? of_known : of_missing).of(point.score, point.confidences[s]);
      }
    }
    auto& [slope, offset, per_log_degree, per_stand_in] = rankers.calibrations[b];
    for (float* term : {&slope, &offset, &per_log_degree, &per_stand_in}) *term *= of_missing.scale;
    offset += of_missing.shift;
  }
}

}  // namespace blendspace::learning
