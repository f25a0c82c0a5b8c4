#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recipe/option.hpp"
#include "recipe/reading.hpp"

namespace blendspace::recipe {

enum class Inference { gibbs, variational };

/// The settings of pLSA and LDA.
struct Topics {
  Inference inference = Inference::gibbs;
  std::optional<double> alpha;
  std::optional<double> beta;
  double temper = 0.85;
};

const Options<Topics>& topic_options();

enum class Loss { squared, logistic, poisson };
enum class Start { svd, random };

/// The settings of collective factorisation.
struct Collective {
  std::optional<double> regularization;
  std::optional<double> tie;
  double padding = 1;
  Start start = Start::svd;
  std::string validation;
};

/// Its settings for one source.
struct BlockLoss {
  Loss loss = Loss::squared;
  double weight = 1;
  std::optional<double> unobserved;
};

const Options<Collective>& collective_options();
const Options<BlockLoss>& block_loss_options();

/// The settings of `learn`. It shares --validation with collective factorisation.
struct Learning {
  /// Whether `opposites` names the relation, or without that option, whether its own name says so.
  bool joins_opposites(const std::string& relation) const;
  bool learn = false;
  std::string judged;
  std::optional<double> completeness;
  std::optional<Index> dimensions;
  std::optional<Index> passes;
  std::optional<double> penalty;
  std::vector<std::string> opposites;
};

const Options<Learning>& learning_options();

enum class Method {
#define METHOD(name, function, takes_counts) name,
#include "recipe/methods.def"
#undef METHOD
};
enum class Solver { automatic, block, cross, trlanczos, randomized };
enum class Balance { sigma1, energy, none, spectrum };
enum class Normalize { automatic, both, rows, columns, none, tfidf, logentropy, sums, standard };
enum class Store { all, rows };
enum class BridgeLayout { automatic, transposed, normal, shared };

struct Source {
  std::string name;
  Reading reading;
  Normalize normalize = Normalize::automatic;
  double weight = 1;
  Index min_degree = 0;
  /// The largest share of the documents that a term may be in.
  double max_share = 1;
  /// The weight of the neighbour columns relative to the features.
  std::optional<double> neighbours;
  BlockLoss loss;
  /// Applied in order to what `reading` gives.
  std::vector<Change> changes;
};

/// Links the concepts of two sources.
struct Bridge {
  std::string from;
  std::string to;
  std::string path;
  double weight = 1;

  std::string name() const { return from + ":" + to; }
};

/// What --ontology takes in place of a file. Without it, documents' labels are the categories
/// wherever there is a fitting number of them.
inline constexpr std::string_view ontology_of_labels = "labels";
inline constexpr std::string_view no_ontology = "none";

/// All that a build is told. A model stores it with every default resolved.
struct Recipe {
  std::vector<Source> sources;
  /// What a source that is added later starts from.
  Source source_defaults;
  std::vector<Bridge> bridges;
  /// The TOML file that this came from, if any. It is an input too.
  std::string file;
  std::string output;
  Method method = Method::svd;
  Index rank = 200;
  Index seed = 1;
  bool classic = false;
  Solver solver = Solver::automatic;
  double tolerance = 1e-4;
  std::optional<Index> iterations;
  std::string petsc;
  Balance balance = Balance::sigma1;
  BridgeLayout bridge_layout = BridgeLayout::automatic;
  Store store = Store::all;
  std::string align_to;
  std::string checkpoint;
  double checkpoint_every = 600;
  std::string memory_per_rank;
  std::string ontology;
  std::optional<Index> depth;
  std::string train;
  bool index = false;
  /// The relations that hold both ways.
  std::vector<std::string> symmetric;
  /// Those that --type follows. If it is empty, they are known by their names.
  std::vector<std::string> type_relations;
  Topics topics;
  Collective collective;
  Learning learning;

  bool has_ontology_file() const;
  /// Whether the documents' labels are of any use.
  bool takes_labels() const { return ontology != no_ontology || has_ontology_file(); }
  /// Whether --names gives any source's ids their words.
  bool has_names() const;
  bool has_topics() const { return method == Method::plsa || method == Method::lda; }

  /// Whether an assertion of the relation stands for its mirror too: the same with its ends
  /// swapped. Once the sources are assembled, `symmetric` spells relations as the model does.
  bool is_symmetric(std::string_view relation) const;

  /// @throws UsageError if there is no such source.
  std::size_t source_index(std::string_view name) const;
  /// The source whose settings a source or bridge follows: itself, or the bridge's first.
  const Source& owner_of(std::string_view part) const {
    return sources[source_index(part.substr(0, part.find(':')))];
  }
  /// The weight of a source, or of a bridge `A:B`. Throws likewise.
  double& weight_of(std::string_view name);
  /// The names of the sources, and then of the bridges.
  std::vector<std::string> part_names() const;
  /// Whether a bridge ends at the source, which then keeps its labels apart.
  bool is_bridged(std::string_view name) const;
  /// Adds the source if it is new.
  Source& source_named(const std::string& name);
};

/// As `--method` spells it.
std::string method_name(const Recipe& recipe);

/// A size such as `4G`, `500MB` or `1.5 GiB`, in powers of 1024 as Slurm has them.
/// @throws UsageError for anything else.
double parse_bytes(std::string_view size);

/// Letters, digits, `_` and `-`.
bool is_source_name(std::string_view text);
/// The bridge that `A:B` stands for, without a path yet.
std::optional<Bridge> bridge_named(std::string_view name);

const Options<Recipe>& build_options();
const Options<Source>& source_options();
const Options<Bridge>& bridge_options();

/// Reads TOML. Paths in it are relative to `folder`, and `origin` names it in messages.
/// @throws UsageError for an unknown key or a value that an option does not take.
Recipe from_toml(std::string_view toml, const std::string& origin, const std::string& folder = "");
Recipe read_recipe(const std::string& path);
std::string to_toml(const Recipe& recipe);

}  // namespace blendspace::recipe
