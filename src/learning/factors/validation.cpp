#include "learning/factors/schedule.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/product.hpp"
#include "predict/embeddings.hpp"

namespace blendspace::learning {

namespace {

/// The same sample is ranked after each pass, so a change of half a percent shows.
constexpr std::size_t most_ranked = 1500;

struct Probe {
  Concept named;
  Slot slot;
  Concept answer;
};

std::vector<Probe> probes_of(const std::vector<Triple>& triples) {
  const std::size_t count = std::min(most_ranked, triples.size());
  std::vector<Probe> probes;
  for (std::size_t i = 0; i < count; ++i) {
    const auto [start, relation, end] = triples[i * triples.size() / count];
    probes.insert(probes.end(),
                  {{start, forwards(relation), end}, {end, backwards(relation), start}});
  }
  return probes;
}

}  // namespace

double held_out_mrr(const Base& base, const graph::Graph& graph, const FactorState& state,
                    const HeldOut& held_out) {
  const std::vector<Probe> probes = probes_of(held_out.asserted());
  const std::size_t width = state.width;
  const auto vector_of = [&](Index owned) {
    return &state.concepts[(owned - base.owners.begin()) * width];
  };
  std::vector<float> aims(probes.size() * width, 0.0F);
  for (std::size_t p = 0; p < probes.size(); ++p) {
    if (base.owners.owns(probes[p].named))
      predict::add_product(vector_of(probes[p].named),
                           &state.relations[relation_of(probes[p].slot) * width],
                           !is_forwards(probes[p].slot), width, &aims[p * width]);
  }
  base.comm.reduce_in_place(aims);
  std::vector<float> to_beat(probes.size(), 0.0F);
  std::vector<std::vector<Concept>> excused;
  for (std::size_t p = 0; p < probes.size(); ++p) {
    if (base.owners.owns(probes[p].answer))
      to_beat[p] = std::inner_product(&aims[p * width], &aims[p * width] + width,
                                      vector_of(probes[p].answer), 0.0F);
    excused.push_back(held_out.answers(probes[p].named, probes[p].slot));
    excused.back().push_back(probes[p].named);
  }
  base.comm.reduce_in_place(to_beat);

  constexpr Index slab = 512;
  std::vector<Index> better(probes.size(), 0);
  Buffer<float> scores(probes.size() * slab);
  for (Index first = base.owners.begin(); first < base.owners.end(); first += slab) {
    const Index size = std::min(slab, base.owners.end() - first);
    multiply({aims.data(), probes.size(), width},
             simd::MatrixView(vector_of(first), size, width).transposed(), scores.data());
    for (std::size_t p = 0; p < probes.size(); ++p) {
      float* row = &scores[p * size];
      const auto excuse = [&](std::span<const Concept> concepts) {
        for (const Concept each : concepts) {
          if (each >= first && each < first + size)
            row[each - first] = std::numeric_limits<float>::lowest();
        }
      };
      const std::span<const Concept> known = graph.run(probes[p].named, probes[p].slot).ends;
      excuse(
          {std::ranges::lower_bound(known, first), std::ranges::lower_bound(known, first + size)});
      excuse(excused[p]);
      better[p] += std::count_if(row, row + size,
                                 [least = to_beat[p]](float score) { return score >= least; });
    }
  }
  base.comm.reduce_in_place(better);
  double sum = 0;
  for (const Index count : better) sum += 1 / static_cast<double>(count + 1);
  return sum / static_cast<double>(probes.size());
}

}  // namespace blendspace::learning
