#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "predict/evidence/kind.hpp"
#include "text/dates.hpp"
#include "text/labels.hpp"

namespace blendspace::predict {
namespace {

/// How usual the two ends' numbers are for the relation, as logarithms of odds.
struct AttributeNumbers {
  /// Of one end's against the other's.
  float compared;
  float summed;
  float least;
  float most;
  /// Of the other end's against those of each end's other answers.
  std::array<float, 2> summed_beside;
  std::array<float, 2> least_beside;
};
static_assert(width_of<AttributeNumbers> == widths::attributes);

class AttributeGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  /// The concepts whose values lie nearest to where the most telling comparison expects one.
  void nominate(const Question& question, Shortlist& shortlist) override {
    constexpr Index stride = 6;
    const auto add_around = [&](std::uint32_t attribute, double number) {
      Best nearest(std::max<Index>(1, question.wanted / stride));
      for (const OrderedValue& each : attributes_.around(attribute, number, question.wanted)) {
        if (question.allows(each.concept_id))
          nearest.offer(each.concept_id, -std::abs(each.number - number));
      }
      shortlist.add_list(nearest.take(), stride);
    };
    const bool from_start = is_forwards(slot_);
    for (const Comparison& each : attributes_.comparisons(forwards(relation_of(slot_)))) {
      if (each.named_attribute == Comparison::of_other_answers) continue;
      const AttributeValue* own =
          attributes_.find(named_, from_start ? each.named_attribute : each.answer_attribute);
      if (own == nullptr) continue;
      return from_start ? add_around(each.answer_attribute, own->number + each.usual_difference)
                        : add_around(each.named_attribute, own->number - each.usual_difference);
    }
  }

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    for (std::size_t a = 0; a < answers.size(); ++a) {
      AttributeNumbers found{};
      for_each_applied(answers[a].ends, [&](const Comparison& each, std::size_t side, float odds) {
        if (each.named_attribute == Comparison::of_other_answers) {
          found.summed_beside[side] += odds;
          found.least_beside[side] = std::min(found.least_beside[side], odds);
          return;
        }
        found.compared = 1;
        found.summed += odds;
        found.least = std::min(found.least, odds);
        found.most = std::max(found.most, odds);
      });
      out.set(a, found);
    }
  }

  /// The comparison that says the most in the direction of the part.
  void illustrate(Triple triple, ScorePart& part) override {
    const graph::Graph& graph = known_.graph;
    const std::array ends{
        TripleEnd{triple.start, graph.run(triple.start, forwards(triple.relation))},
        TripleEnd{triple.end, graph.run(triple.end, backwards(triple.relation))}};
    float most = std::numeric_limits<float>::lowest();
    for_each_applied(ends, [&](const Comparison& each, std::size_t side, float odds) {
      const float merit = part.contribution < 0 ? -odds : odds;
      if (merit <= most) return;
      most = merit;
      const Concept named = ends[side].concept_id;
      const Concept answer = ends[1 - side].concept_id;
      const AttributeValue& value = *attributes_.find(answer, each.answer_attribute);
      if (each.named_attribute != Comparison::of_other_answers) {
        part.remarks = {remark_on(named, *attributes_.find(named, each.named_attribute)),
                        remark_on(answer, value)};
        return;
      }
      AttributeValue middle = value;
      middle.number = attributes_.middle_of(ends[side].run, answer, value.attribute).value();
      part.remarks = {remark_on(answer, value), remark_on(named, middle)};
      part.remarks.back().predicate =
          fmt::format("(has other answers whose {} is about)", part.remarks.back().predicate);
    });
  }

 private:
  /// Calls `visit(comparison, side, log odds)`, where `side` is that of its named concept.
  template <class Visit>
  void for_each_applied(const std::array<TripleEnd, 2>& ends, Visit visit) const {
    for (const std::size_t side : {0, 1}) {
      const Concept answer = ends[1 - side].concept_id;
      if (attributes_.of(answer).empty()) continue;
      for (const Comparison& each : attributes_.comparisons(ends[side].run.slot)) {
        const AttributeValue* value = attributes_.find(answer, each.answer_attribute);
        if (value == nullptr) continue;
        std::optional<double> other;
        if (each.named_attribute == Comparison::of_other_answers) {
          other = attributes_.middle_of(ends[side].run, answer, each.answer_attribute);
        } else if (const auto* own =
                       attributes_.find(ends[side].concept_id, each.named_attribute)) {
          other = own->number;
        }
        if (other) visit(each, side, each.log_ratio(value->number - *other));
      }
    }
  }

  Remark remark_on(Concept about, const AttributeValue& value) const {
    return {about, std::string(text::short_relation(attributes_.name(value.attribute))),
            value.is_date != 0 ? text::show_date(value.number) : fmt::format("{}", value.number)};
  }

  const Attributes& attributes_ = *known_.details.attributes;
};

}  // namespace

EvidenceKind kinds::attributes() {
  return {.name = "attributes",
          .make = make_gatherer<AttributeGatherer>,
          .applies = [](const Knowledge& known) { return known.details.attributes != nullptr; }};
}

}  // namespace blendspace::predict
