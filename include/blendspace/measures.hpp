#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "blendspace/questions.hpp"

/// What `Model::evaluate` takes and gives, and what the commands that study sources find. Each test
/// is a flag of `blendspace evaluate`, whose help describes its file.
namespace blendspace {

class Model;

/// By the names that `--json` has, in the order in which they are shown.
using Figures = std::vector<std::pair<std::string, double>>;

struct Evaluation {
  Figures figures;
  /// Of a `LinksTest`.
  std::map<std::string, Figures> by_relation = {};
  /// What was left out, and what else one must know to read the figures rightly.
  std::vector<std::string> warnings = {};
  /// Of a `LinksTest` too: by the end that is asked for, and by the number of assertions about the
  /// triple's less known concept.
  std::vector<std::pair<std::string, Figures>> by_direction = {};
  std::vector<std::pair<std::string, Figures>> by_degree = {};
};

struct SimilarityTest {
  std::string path;
  std::string ranking = {};
};

struct RatingsTest {
  std::string path;
  std::string evidence = "all";
};

struct LinksTest {
  std::string path;
  std::vector<std::string> known = {};
  std::string evidence = "all";
  /// A model to compare with, triple by triple.
  const Model* against = nullptr;
};

struct TranslationsTest {
  std::string path;
};

struct LabelledTest {
  std::string path;
  std::string dev = {};
  std::string evidence = "all";
};

struct QueriesTest {
  std::string path;
  std::string qrels;
  std::string ranking = "mixed";
};

struct HeldOutTest {
  InputFiles documents;
};

struct CategoriesTest {
  InputFiles documents;
  std::optional<std::int64_t> level = {};
  bool first_label = false;
};

struct SweepPoint {
  double weight = 0;
  std::vector<double> singular_values = {};
  /// For each of the sweep's `parts`, its share of each axis.
  std::vector<std::vector<double>> shares = {};
  /// The two singular values if the varied part and the rest each had rank one.
  std::array<double, 2> closed_form{};
};

/// A blend's spectrum as one weight varies.
struct Sweep {
  std::string varied;
  /// The names of the sources and bridges.
  std::vector<std::string> parts = {};
  /// The first singular values of the rest, and of the varied part at weight 1.
  double rest_value = 0;
  double varied_value = 0;
  /// The cosines between their first left vectors, and between their first right vectors.
  double left_cosine = 0;
  double right_cosine = 0;
  std::vector<SweepPoint> points = {};
};

struct Trial {
  /// For each of `Tuned::parts`.
  std::vector<double> weights;
  std::int64_t rank = 0;
  double score = 0;
  /// Of a topic model, whose score is its coherence.
  std::optional<double> perplexity = {};
};

struct Tuned {
  std::string measure;
  /// The names of the sources and bridges.
  std::vector<std::string> parts = {};
  /// The first has the weights that were given.
  std::vector<Trial> trials = {};
  Trial best = {};
};

/// The assertions in each part.
struct SplitCounts {
  std::int64_t train = 0;
  std::int64_t valid = 0;
  std::int64_t test = 0;
  /// Those that the draw held out, and that stay in training all the same: to keep a concept known,
  /// or because their pair has a denial.
  std::int64_t kept_back = 0;
  /// With --cold.
  std::int64_t given = 0;
};

/// What a build would need, judged from a sample. Memory and disk are in bytes.
struct BuildEstimate {
  std::int64_t records = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t nonzeros = 0;
  std::int64_t ranks = 1;
  std::int64_t memory_per_rank = 0;
  std::int64_t suggested_ranks = 1;
  std::int64_t suggested_memory_per_rank = 0;
  std::int64_t disk = 0;
  int index_bits = 32;
  /// The #SBATCH lines of a job that provides it.
  std::string sbatch = {};
  /// What this machine allows a job, within its control group's limit, and how the suggested ranks
  /// would lie on machines like it.
  std::int64_t available_memory = 0;
  std::int64_t suggested_ranks_per_node = 1;
  std::int64_t suggested_nodes = 1;
  /// On `ranks` ranks, within a factor of about two.
  std::int64_t seconds = 0;
};

}  // namespace blendspace
