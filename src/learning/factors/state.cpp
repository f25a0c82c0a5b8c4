#include "learning/factors/state.hpp"

#include <algorithm>

#include "core/product.hpp"
#include "model/array.hpp"
#include "model/schema.hpp"
#include "parallel/dictionary.hpp"
#include "parallel/halo.hpp"

namespace blendspace::learning {

namespace {

/// Vectors start this small, so that the first gradients decide where they point.
/// A start from the blend steers those gradients. A larger one would stay in the vectors, and leave
/// concepts that a few axes cannot tell apart too much alike.
constexpr float size_from_blend = 5e-3F;

void start_if_zero(std::span<float> vector, std::uint64_t seed) {
  if (std::ranges::any_of(vector, [](float x) { return x != 0; })) return;
  Random random(seed);
  for (float& x : vector) x = predict::starting_size * static_cast<float>(2 * random.uniform() - 1);
}

}  // namespace

FactorState::FactorState(Index concept_count, RelationCodes codes, std::size_t vector_width)
    : width(vector_width),
      concepts(concept_count * width, 0.0F),
      relations(codes.asserted() * width, 0.0F),
      concept_squares(concept_count, 0.0F),
      relation_squares(relations.size(), 0.0F) {}

FactorState FactorState::load(const Base& base, const parallel::ArraySource& saved) {
  namespace schema = model::schema::learned;
  std::optional<FactorState> state;
  base.comm.agree([&] {
    state.emplace(base.owners.size(), base.codes(), saved.width(schema::concepts));
    const Index count = base.codes().asserted();
    saved.read_into(schema::concepts, Element::float32, base.owners.begin(), base.owners.size(),
                    state->concepts.data());
    saved.read_into(schema::concept_squares, Element::float32, base.owners.begin(),
                    base.owners.size(), state->concept_squares.data());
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

Buffer<Index> rows_in(const Base& base, const store::Reader& earlier) {
  parallel::Dictionary rows;
  StringTable labels;
  base.comm.agree([&] {
    rows.owners =
        parallel::Partition::even(base.comm, earlier.count_strings(model::schema::row_labels));
    rows.owned =
        earlier.read_strings(model::schema::row_labels, rows.owners.begin(), rows.owners.size());
    labels = owned_labels(base);
  });
  return parallel::look_up(base.comm, rows, labels);
}

FactorState FactorState::carry_over(const Base& base, const store::Reader& earlier,
                                    std::span<const Index> rows) {
  namespace schema = model::schema::learned;
  std::size_t width = 0;
  base.comm.agree([&] { width = earlier.width(schema::concepts); });
  FactorState state(base.owners.size(), base.codes(), width);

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
        const Index count = std::min(slab, earlier.rows(schema::concepts) - first);
        vectors = earlier.read<float>(schema::concepts, first, count);
        squares = earlier.read<float>(schema::concept_squares, first, count);
      }
      std::copy_n(&vectors[(rows[i] - first) * state.width], state.width,
                  &state.concepts[i * state.width]);
      state.concept_squares[i] = squares[rows[i] - first];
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

void FactorState::start_from(const Base& base, const predict::BlendAxes& axes) {
  constexpr std::size_t count = predict::BlendAxes::most;

  std::vector<float> projection(count * width);
  Random random(mix(base.seed()));
  for (float& number : projection)
    number = random.below(2) == 0 ? size_from_blend : -size_from_blend;
  constexpr Index slab = 1024;
  std::vector<predict::BlendAxes::Direction> directions;
  for (Index first = 0; first < base.owners.size(); first += slab) {
    directions.clear();
    for (Index i = first; i < std::min(first + slab, base.owners.size()); ++i)
      directions.push_back(axes.of(static_cast<Concept>(base.owners.begin() + i)));
    multiply(simd::MatrixView(directions.front().data(), directions.size(), count),
             {projection.data(), count, width}, &concepts[first * width]);
  }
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
  sink.write(schema::concept_squares, concept_squares);

  sink.write_once(schema::relation_squares, relation_squares, columns);
}

}  // namespace blendspace::learning
