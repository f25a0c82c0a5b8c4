#include "learning/factors/state.hpp"

#include <algorithm>
#include <numeric>

#include "model/array.hpp"
#include "model/schema.hpp"
#include "parallel/dictionary.hpp"
#include "parallel/halo.hpp"

namespace blendspace::learning {

namespace {

constexpr const char* all_squares_path = "/all_concept_squares";

/// Vectors start this small, so that the first gradients decide where they point.
constexpr float starting_size = 1e-3F;

void start_if_zero(std::span<float> vector, std::uint64_t seed) {
  if (std::ranges::any_of(vector, [](float x) { return x != 0; })) return;
  Random random(seed);
  for (float& x : vector) x = starting_size * static_cast<float>(2 * random.uniform() - 1);
}

}  // namespace

FactorState::FactorState(const Base& base, std::size_t vector_width)
    : width(vector_width),
      concepts(base.owners.size() * width, 0.0F),
      relations(base.codes().asserted() * width, 0.0F),
      concept_squares(concepts.size(), 0.0F),
      relation_squares(relations.size(), 0.0F) {}

FactorState FactorState::load(const Base& base, const parallel::ArraySource& saved) {
  namespace schema = model::schema::learned;
  std::optional<FactorState> state;
  base.comm.agree([&] {
    state.emplace(base, saved.width(schema::concepts));
    const Index count = base.codes().asserted();
    saved.read_into(schema::concepts, Element::float32, base.owners.begin(), base.owners.size(),
                    state->concepts.data());
    saved.read_into(all_squares_path, Element::float32, base.owners.begin(), base.owners.size(),
                    state->concept_squares.data());
    saved.read_into(schema::relation_embeddings, Element::float32, 0, count,
                    state->relations.data());
    saved.read_into(schema::relation_squares, Element::float32, 0, count,
                    state->relation_squares.data());
  });
  return std::move(state).value();
}

std::vector<Index> earlier_relations(const Base& base, const store::Reader& earlier) {
  const model::Strings names(earlier.file(), model::schema::relations);
  std::vector<Index> numbers;
  numbers.reserve(base.codes().asserted());
  for (const std::string& name : base.relations) numbers.push_back(names.find(name));
  for (Index derived = names.size(); numbers.size() < base.codes().asserted(); ++derived)
    numbers.push_back(derived);
  return numbers;
}

FactorState FactorState::carry_over(const Base& base, const store::Reader& earlier) {
  namespace schema = model::schema::learned;
  std::optional<FactorState> opened;
  parallel::Dictionary earlier_rows;
  StringTable labels;
  base.comm.agree([&] {
    opened.emplace(base, earlier.width(schema::concepts));
    earlier_rows.owners = parallel::Partition::even(base.comm, earlier.rows(schema::concepts));
    earlier_rows.owned = earlier.read_strings(
        model::schema::row_labels, earlier_rows.owners.begin(), earlier_rows.owners.size());
    labels = owned_labels(base);
  });
  FactorState state = std::move(opened).value();
  const Buffer<Index> rows = parallel::look_up(base.comm, earlier_rows, labels);
  base.comm.agree([&] {
    // Both models sort their labels alike, so these rows are read in order.
    constexpr Index slab = 4096;
    Index first = -slab;
    Buffer<float> vectors;
    Buffer<float> squares;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] < 0) continue;
      if (rows[i] >= first + slab) {
        first = rows[i] / slab * slab;
        const Index count = std::min(slab, earlier_rows.owners.total() - first);
        vectors = earlier.read<float>(schema::concepts, first, count);
        squares = earlier.read<float>(schema::concept_squares, first, count);
      }
      std::copy_n(&vectors[(rows[i] - first) * state.width], state.width,
                  &state.concepts[i * state.width]);
      std::fill_n(&state.concept_squares[i * state.width], state.width, squares[rows[i] - first]);
    }
    const Buffer<float> relations = earlier.read<float>(schema::relation_embeddings);
    const Buffer<float> relation_squares = earlier.read<float>(schema::relation_squares);
    const std::vector<Index> numbers = earlier_relations(base, earlier);
    for (std::size_t r = 0; r < numbers.size(); ++r) {
      if (numbers[r] < 0) continue;
      std::copy_n(&relations[numbers[r] * state.width], state.width,
                  &state.relations[r * state.width]);
      std::copy_n(&relation_squares[numbers[r] * state.width], state.width,
                  &state.relation_squares[r * state.width]);
    }
  });
  return state;
}

void FactorState::fit_to(const Base& base, const graph::Graph& graph) {
  for (Index i = 0; i < base.owners.size(); ++i) {
    const auto owned = static_cast<Concept>(base.owners.begin() + i);
    const std::span<float> vector = std::span(concepts).subspan(i * width, width);
    if (graph.degree(owned) > 0) {
      start_if_zero(vector, mix(base.seed(), owned));
    } else {
      std::ranges::fill(vector, 0.0F);
    }
  }
  for (Relation r = 0; r < base.codes().asserted(); ++r)
    start_if_zero(std::span(relations).subspan(r * width, width), mix(~base.seed(), r));
}

void FactorState::save(parallel::ArraySink& sink) const {
  namespace schema = model::schema::learned;
  const auto columns = static_cast<Index>(width);
  sink.write(schema::concepts, concepts, columns);
  sink.write_once(schema::relation_embeddings, relations, columns);
  Buffer<float> mean_squares;
  for (auto row = concept_squares.begin(); row != concept_squares.end(); row += columns)
    mean_squares.push_back(std::accumulate(row, row + columns, 0.0F) / static_cast<float>(width));
  sink.write(schema::concept_squares, mean_squares);
  sink.write_once(schema::relation_squares, relation_squares, columns);
}

void FactorState::save_whole(parallel::ArraySink& sink) const {
  save(sink);
  sink.write(all_squares_path, concept_squares, static_cast<Index>(width));
}

}  // namespace blendspace::learning
