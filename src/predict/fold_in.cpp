// Vectors for the concepts that a question brings.

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "core/random.hpp"
#include "core/simd.hpp"
#include "core/sorted.hpp"
#include "graph/places.hpp"
#include "predict/embeddings.hpp"
#include "predict/factor_loss.hpp"

namespace blendspace::predict {

/// Trains the reshaped concepts' vectors by Adagrad, with the loss that learning has.
class FoldIn {
 public:
  FoldIn(Embeddings& embeddings, std::optional<double> penalty)
      : embeddings_(embeddings),
        graph_(*embeddings.extended_),
        extension_(*graph_.extension()),
        loss_({width_,
               static_cast<float>(penalty.value_or(usual_penalty(
                   static_cast<double>(graph_.edges()) / 2, graph_.stored_concepts()))),
               relation_weight}),
        squares_(extension_.touched.size(), 0.0F),
        used_(graph_.concepts()) {
    for (const Concept own : extension_.touched) {
      if (graph_.is_reshaped(own)) add_members(own);
    }
    std::ranges::sort(members_, {}, &Member::triple);
    erase_repeats(members_, &Member::triple);
    is_detached_ = std::ranges::all_of(members_, [&](const Member& each) {
      return std::min(each.triple.start, each.triple.end) >= graph_.stored_concepts();
    });
  }

  void run() {
    // Few assertions can afford more passes and negatives, while the user waits.
    constexpr double affordable_scores = 1.2e7;
    constexpr Index fewest_passes = 8;
    constexpr Index most_passes = 16;
    constexpr Index fewest_negatives = 48;
    constexpr std::size_t group_size = 256;
    const double affordable = affordable_scores / static_cast<double>(members_.size() + 1);
    const Index passes =
        std::clamp<Index>(std::llround(affordable / most_negatives), fewest_passes, most_passes);
    const Index negatives =
        std::clamp<Index>(std::llround(affordable) / passes, fewest_negatives, most_negatives);
    for (Index pass = 0; pass < passes; ++pass) {
      for (std::size_t left = members_.size(); left > 1; --left)
        std::swap(members_[left - 1], members_[random_.below(left)]);
      for (std::size_t first = 0; first < members_.size(); first += group_size) {
        check_in();
        train(std::span(members_).subspan(first, std::min(group_size, members_.size() - first)),
              negatives,
              learning_rate * std::min(1.0F, 2 * static_cast<float>(passes - pass) /
                                                 static_cast<float>(passes)));
      }
    }
  }

 private:
  struct Member {
    Triple triple;
    float strength;
  };

  float* vector_of(Concept own) { return &embeddings_.folded_[extension_.place_of(own) * width_]; }

  void add_members(Concept own) {
    // More of one concept's edges would hardly move its vector.
    constexpr double most_edges = 300;
    if (graph_.degree(own) == 0) return;
    float* vector = vector_of(own);
    if (std::all_of(vector, vector + width_, [](float x) { return x == 0; })) {
      std::generate_n(vector, width_, [&] {
        return starting_size * static_cast<float>(2 * random_.uniform() - 1);
      });
    } else {
      squares_[extension_.place_of(own)] = squares_of_trained;
    }
    graph_.for_each_edge(own, [&](const graph::Edge& edge) {
      if (random_.uniform() * graph_.degree(own) < most_edges)
        members_.push_back({triple_of(own, edge.slot, edge.end), edge.strength});
    });
  }

  /// Evenly half of the time, and otherwise by degree. A graph that shares no concept with the
  /// model has its own for negatives.
  Concept draw_negative() {
    const Buffer<Concept>& own_ends = extension_.arrays.ends;
    if (random_.below(2) == 0)
      return is_detached_ ? extension_.touched[random_.below(extension_.touched.size())]
                          : static_cast<Concept>(random_.below(graph_.concepts()));
    return is_detached_ ? own_ends[random_.below(own_ends.size())]
                        : graph_.end_of(static_cast<Index>(random_.below(graph_.edges())));
  }

  float offset_of(Concept drawn, Index negatives) const {
    const auto concepts =
        static_cast<double>(is_detached_ ? extension_.touched.size() : graph_.concepts());
    const auto edges =
        static_cast<double>(is_detached_ ? std::ssize(extension_.arrays.ends) : graph_.edges());
    const double chance = (1 / concepts + graph_.degree(drawn) / edges) / 2;
    return static_cast<float>(std::max(0.0, -std::log(chance * static_cast<double>(negatives))));
  }

  void train(std::span<const Member> members, Index draws, float rate) {
    const RelationCodes codes = graph_.codes;
    for (Index n = 0; n < draws; ++n) used_.add(draw_negative());
    const auto negatives = static_cast<std::uint32_t>(used_.met().size());
    Group group;
    for (const auto& [triple, strength] : members) {
      const bool denies = codes.is_denial(triple.relation);
      group.members.push_back({used_.add(triple.start),
                               denies ? codes.denied_by(triple.relation) : triple.relation,
                               used_.add(triple.end), denies ? -strength : strength});
    }
    const std::vector<Concept>& rows = used_.met();
    vectors_.resize(rows.size() * width_);
    gradients_.assign(vectors_.size(), 0.0F);
    std::vector<float> offsets;
    for (const Concept row : rows) {
      std::copy_n(embeddings_.vector(row), width_, &vectors_[offsets.size() * width_]);
      offsets.push_back(offset_of(row, draws));
    }
    // The relations stay as they are, so a few are enough to tell them apart by.
    constexpr Relation most_rivals = 16;
    const Relation rivals = std::min(codes.asserted(), most_rivals);
    loss_.add(group, {{vectors_.data(), gradients_.data()}, offsets.data(), 0, negatives},
              {{embeddings_.relations_.data(), relation_gradients_.data()},
               no_offsets_.data(),
               static_cast<Relation>(random_.below(codes.asserted() - rivals + 1)),
               rivals});
    simd::dispatch([&](auto lanes) {
      constexpr float least_square = 1e-20F;
      for (std::size_t r = 0; r < rows.size(); ++r) {
        if (!graph_.is_reshaped(rows[r]) || graph_.degree(rows[r]) == 0) continue;
        const float* gradient = &gradients_[r * width_];
        float& squares = squares_[extension_.place_of(rows[r])];
        // One that has only been a negative so far would take a full step on next to nothing.
        if (squares == 0 && r < negatives) continue;
        squares += simd::dot(lanes, gradient, gradient, width_) / static_cast<float>(width_);
        simd::add_scaled(lanes, -rate / std::sqrt(squares + least_square), gradient,
                         vector_of(rows[r]), width_);
      }
    });
    used_.clear();
  }

  /// Keeps a vector that has been trained from taking the long first steps of a new one.
  static constexpr float squares_of_trained = 0.5F;

  Embeddings& embeddings_;
  const graph::Graph& graph_;
  const graph::Extension& extension_;
  std::size_t width_ = embeddings_.width();
  FactorLoss loss_;
  Random random_{1};
  std::vector<Member> members_;
  bool is_detached_ = false;
  std::vector<float> squares_;
  graph::Places used_;
  Buffer<float> vectors_;
  Buffer<float> gradients_;
  std::vector<float> relation_gradients_ = std::vector(embeddings_.relations_.size(), 0.0F);
  std::vector<float> no_offsets_ = std::vector(graph_.codes.asserted(), 0.0F);
};

Embeddings Embeddings::folded_in(const graph::Graph& extended,
                                 std::optional<double> penalty) const {
  Embeddings folded = *this;
  folded.extended_ = &extended;
  const std::vector<Concept>& touched = extended.extension()->touched;
  folded.folded_.assign(touched.size() * width_, 0.0F);
  for (std::size_t place = 0; place < touched.size() && touched[place] < concepts(); ++place)
    std::copy_n(vector(touched[place]), width_, &folded.folded_[place * width_]);
  FoldIn(folded, penalty).run();
  return folded;
}

}  // namespace blendspace::predict
