// What a Learner writes to a model and to a checkpoint, and takes back from the latter.

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "learning/learner.hpp"
#include "learning/ranking/loss.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {
namespace {

namespace schema = model::schema::learned;
constexpr const char* mrrs_path = "/held_out_mrrs";
constexpr const char* scores_path = "/held_out_scores";

bool is_of_rules(const std::string& path) {
  return std::ranges::any_of(
      std::array{"/learned/paths/", "/learned/constants/", "/learned/analogues/", schema::profiles},
      [&](const char* part) { return path.starts_with(part); });
}

}  // namespace

bool Learner::is_state(const parallel::ArraySource& saved) { return saved.has(schema::concepts); }

void Learner::save_rankers(parallel::ArraySink& sink) const {
  save_ranker(sink, schema::full_ranker, rankers_.full_ranker);
  save_ranker(sink, schema::graph_ranker, rankers_.graph_ranker);
  parallel::write_structs<float>(sink, schema::calibration, rankers_.calibrations, true);
  parallel::write_structs<double>(sink, schema::relation_quality, quality_.relations, true);
  parallel::write_structs<double>(sink, schema::reliability, quality_.reliability, true);
  std::vector<predict::ConfidenceCurve::Point> points;
  for (const predict::ConfidenceCurve& curve : rankers_.curves)
    points.insert(points.end(), curve.points.begin(), curve.points.end());
  if (!points.empty()) parallel::write_structs<float>(sink, schema::confidence, points, true);
}

void Learner::save_state(parallel::ArraySink& sink) const {
  if (trainer_) trainer_->put_back();
  factors_.value().save(sink);
  schedule_.save(sink);
  if (held_out_rule_file_) copy_datasets(held_out_rule_file_->reader(), sink, is_of_rules);
  if (held_out_mrrs_.empty()) return;
  save_rankers(sink);
  parallel::write_structs<double>(sink, mrrs_path, held_out_mrrs_, true);
  std::vector<ScoreHistogram::Bin> bins;
  for (const ScoreHistogram& scores : held_out_scores_)
    bins.insert(bins.end(), scores.bins.begin(), scores.bins.end());
  parallel::write_structs<double>(sink, scores_path, bins, true);
}

void Learner::resume(const store::Reader& saved) {
  factors_ = FactorState::load(base_, saved);
  if (base_.comm.any(saved.has(schema::profiles)))
    held_out_rule_file_ = std::make_unique<store::Scratch>(
        base_.comm, base_.recipe.output,
        [&](parallel::ArraySink& sink) { copy_datasets(saved, sink, is_of_rules); });
  base_.comm.agree([&] {
    schedule_ = Schedule::load(saved);
    if (!saved.has(mrrs_path)) return;
    const model::File& file = saved.file();
    rankers_ = predict::Rankers::load(file);
    quality_ = predict::Quality::load(file);
    if (!saved.has(scores_path)) {
      held_out_mrrs_.assign(predict::bases.size(), {NAN, NAN, NAN});
      return;
    }
    const model::Mapped<Estimate, double> mrrs(file, mrrs_path);
    held_out_mrrs_.assign(mrrs.begin(), mrrs.end());
    const model::Mapped<ScoreHistogram::Bin, double> bins(file, scores_path);
    for (std::size_t end = ScoreHistogram::size; end <= bins.size(); end += ScoreHistogram::size)
      held_out_scores_.push_back({{bins.data() + end - ScoreHistogram::size, bins.data() + end}});
  });
  log::note(
      fmt::format("resuming the learning after {}", counted(schedule_.pass, "pass", "passes")));
}

void Learner::save(parallel::ArraySink& sink) const {
  for (const store::Reader* part : {&factor_file_->reader(), &graph_file_->reader(), &rules()})
    copy_datasets(*part, sink, [](const std::string& /*path*/) { return true; });
  details_.value().save(sink);
  save_rankers(sink);
  StringTable names;
  for (const std::string& name : base_.comm.is_root() ? channels_ : std::vector<std::string>())
    names.push_back(name);
  sink.write_strings(schema::channel_names, names);
}

std::map<std::string, double> Learner::figures() const {
  std::map<std::string, double> shown{
      {"learned_dimensions", static_cast<double>(factors_.value().width) / 2},
      {"learned_passes", schedule_.pass},
      {"learned_held_out", held_out_count_},
      {"learned_assertions_per_second", std::round(speed_.assertions)},
      {"learned_flops", std::round(speed_.operations)}};
  const auto show = [&](const std::string& name, const Estimate& figure) {
    shown.insert({{name, figure.mean}, {name + "_low", figure.low}, {name + "_high", figure.high}});
  };
  for (std::size_t b = 0; b < held_out_scores_.size(); ++b)
    show(fmt::format("learned_mrr_{}", predict::basis_names[b]), held_out_mrrs_[b]);
  if (completeness_) {
    show("completeness", completeness_->share());
    shown["completeness_known"] = completeness_->is_known() ? 1 : 0;
  }
  return shown;
}

}  // namespace blendspace::learning
