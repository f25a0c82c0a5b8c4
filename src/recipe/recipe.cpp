#include "recipe/recipe.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "core/error.hpp"
#include "core/strings.hpp"

namespace blendspace::recipe {

namespace {

/// As "svd|pca|...".
const char* method_choices() {
  constexpr const char* each_after_a_bar =
#define METHOD(name, function, takes_counts) "|" #name
#include "recipe/methods.def"
#undef METHOD
      ;
  return each_after_a_bar + 1;
}

}  // namespace

const Options<Topics>& topic_options() {
  static const Options<Topics> options{
      choice(&Topics::inference, "inference", "gibbs|variational", "how LDA is fitted"),
      real(&Topics::alpha, "alpha", Range::positive, "LDA's prior per topic; learned unless given"),
      real(&Topics::beta, "beta", Range::positive, "LDA's prior per word; learned unless given"),
      real(&Topics::temper, "temper", Range::fraction,
           "pLSA's inverse temperature; 1, as under --classic, is plain EM"),
  };
  return options;
}

const Options<Collective>& collective_options() {
  static const Options<Collective> options{
      real(&Collective::regularization, "regularization", Range::non_negative,
           "cmf: the penalty on the factors' size"),
      real(&Collective::tie, "tie", Range::non_negative,
           "cmf: how firmly a feature's vector follows from its relation and its concept"),
      real(&Collective::padding, "padding", Range::fraction,
           "cmf: how much cells outside every block, such as a bridge's empty corner, count beside "
           "unobserved ones"),
      choice(&Collective::start, "start", "svd|random", "cmf: the first factors"),
      path(&Collective::validation, "validation", "FILE",
           "held-out triples, on which cmf stops, tune chooses, and learn fits its ranker"),
  };
  return options;
}

const Options<BlockLoss>& block_loss_options() {
  static const Options<BlockLoss> options{
      choice(&BlockLoss::loss, "loss", "squared|logistic|poisson", "cmf: the source's loss"),
      real(&BlockLoss::weight, "loss-weight", Range::positive, "cmf: multiplies that loss"),
      real(&BlockLoss::unobserved, "unobserved", Range::fraction,
           "cmf: the weight of a cell that the source lacks"),
  };
  return options;
}

bool Learning::joins_opposites(const std::string& relation) const {
  if (!opposites.empty()) return std::ranges::count(opposites, relation) > 0;
  const std::string name = lower_ascii(relation);
  return std::ranges::any_of(
      std::array{"antonym", "opposite", "disjoint", "distinctfrom"},
      [&](const char* word) { return name.find(word) != std::string::npos; });
}

const Options<Learning>& learning_options() {
  static const Options<Learning> options{
      unset_by_default(
          flag(&Learning::learn, "learn", "also learn to predict, as `blendspace learn` does")),
      path(&Learning::judged, "judged", "FILE",
           "learn: start, relation, end and a 1 or 0, or a rating, to calibrate confidence on"),
      real(&Learning::completeness, "completeness", Range::fraction,
           "learn: the share of what is true that the sources have, in place of its estimate"),
      integer(&Learning::dimensions, "dimensions", 1,
              "learn: the complex numbers in a concept's vector, rounded up to eights; 128 for all "
              "but huge graphs"),
      integer(&Learning::passes, "passes", 1,
              "learn: the passes over the assertions; by default 30 for a small base, and 3 for a "
              "large one"),

      real(&Learning::penalty, "penalty", Range::non_negative,
           "learn: the penalty on the vectors' size; by default larger for a sparser graph"),
      list(
          &Learning::opposites, "opposites",
          "learn: the relations that join opposites, or none; by default those named like Antonym"),
  };
  return options;
}

const Options<Recipe>& build_options() {
  using R = Recipe;
  static const Options<R> options = [] {
    Options<R> all{
        path(&R::output, "output", "FILE", "the file to write"),
        integer(&R::rank, "rank", 1, "the number of axes or topics"),
        choice(&R::method, "method", method_choices(), "how to factor; on text, svd is LSA"),
        flag(&R::classic, "classic", "AnalogySpace and Blending exactly as published"),
        list(&R::symmetric, "symmetric",
             "relations that hold both ways, so that an assertion's mirror is known too"),
        list(&R::type_relations, "type-relations",
             "relations that put a concept in a class, or a class in a wider one, for --type "
             "(default: those named like IsA, rdf:type, rdfs:subClassOf, P31 and P279)"),
        integer(&R::seed, "seed", 0, "fixes every random choice"),
        choice(&R::solver, "solver", "auto|block|cross|trlanczos|randomized", "the SVD solver"),
        real(&R::tolerance, "tol", Range::positive, "the largest relative residual allowed"),
        integer(&R::iterations, "iterations", 1, "the iteration limit"),
        text(&R::petsc, "petsc", "OPTIONS",
             "options for PETSc and SLEPc, such as \"-svd_monitor\""),
        choice(&R::balance, "balance", "sigma1|energy|none|spectrum",
               "how sources are brought to one scale"),
        choice(&R::bridge_layout, "bridge-layout", "auto|transposed|normal|shared",
               "how bridged sources are laid out"),
        choice(&R::store, "store", "all|rows", "rows leaves out the column factor"),
        unset_by_default(flag(&R::index, "index",
                              "store an index of near vectors for `similar`, as learning does; a "
                              "small model needs none")),
        path(&R::align_to, "align-to", "MODEL", "store the rotation onto an earlier model's axes"),
        path(&R::checkpoint, "checkpoint", "DIR", "save progress here, and resume from it"),
        real(&R::checkpoint_every, "checkpoint-every", Range::non_negative,
             "seconds between checkpoints"),
        text(&R::memory_per_rank, "memory-per-rank", "SIZE",
             "what a rank may use, such as 4G; a build that needs more is refused"),
        text(&R::ontology, "ontology", "FILE|labels|none",
             "the categories to train and index by: a file of child, parent and label, or SKOS "
             "(default: the documents' own labels, if they have any)",
             ValueType::path_or_word),
        integer(&R::depth, "depth", 1, "the ontology's levels to keep"),
        text(&R::train, "train", "NAME",
             "the source that trains the categoriser (default: all labelled documents)"),
    };
    include(all, &R::topics, topic_options());
    include(all, &R::collective, collective_options());
    include(all, &R::learning, learning_options());
    return all;
  }();
  return options;
}

const Options<Source>& source_options() {
  static const Options<Source> options = [] {
    using S = Source;
    Options<S> all{
        real(&S::weight, "weight", Range::non_negative, "multiplies the source after balancing"),
        choice(&S::normalize, "normalize",
               "auto|both|rows|columns|none|tfidf|logentropy|sums|standard",
               "how cells are scaled"),
        real(&S::neighbours, "neighbours", Range::non_negative,
             "the weight of neighbour columns; 0 for none"),
        integer(&S::min_degree, "min-degree", 0,
                "prune until all that is left has this degree; for text, the fewest documents that "
                "a term must be in"),
        real(&S::max_share, "max-share", Range::fraction,
             "drop terms that are in more than this share of the documents"),
    };
    include(all, &S::reading, reading_options());
    include(all, &S::loss, block_loss_options());
    return all;
  }();
  return options;
}

std::string method_name(const Recipe& recipe) {
  return std::ranges::find(build_options(), "method", &OptionInfo::name)->get(recipe);
}

double parse_bytes(std::string_view size) {
  const std::size_t digits = std::min(size.size(), size.find_first_not_of("0123456789. "));
  const auto number = parse_number(trimmed(size.substr(0, digits)));
  const std::string unit = lower_ascii(size.substr(digits));
  const std::size_t power =
      unit.empty() ? std::string::npos : std::string_view("kmgt").find(unit[0]);
  if (!number || *number <= 0 || power == std::string::npos ||
      (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib")) {
    fail<UsageError>("--memory-per-rank takes a size such as 4G or 500M, not '{}'", size);
  }
  return *number * static_cast<double>(Index{1024} << 10 * power);
}

bool is_source_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  });
}

bool Recipe::has_ontology_file() const {
  std::error_code ignored;
  const bool is_word =
      ontology.empty() || ontology == ontology_of_labels || ontology == no_ontology;
  return !is_word || std::filesystem::is_regular_file(ontology, ignored);
}

bool Recipe::has_names() const {
  return std::ranges::any_of(sources,
                             [](const Source& each) { return !each.reading.names.empty(); });
}

bool Recipe::is_symmetric(std::string_view relation) const {
  return std::ranges::find(symmetric, relation) != symmetric.end();
}

std::size_t Recipe::source_index(std::string_view name) const {
  const auto found = std::ranges::find(sources, name, &Source::name);
  if (found != sources.end()) return found - sources.begin();
  std::string known;
  for (const Source& source : sources) known += (known.empty() ? "" : ", ") + source.name;
  fail<UsageError>("there is no source named '{}'; the sources are: {}", name, known);
}

double& Recipe::weight_of(std::string_view name) {
  const auto bridge = std::ranges::find(bridges, name, &Bridge::name);
  return bridge != bridges.end() ? bridge->weight : sources[source_index(name)].weight;
}

std::vector<std::string> Recipe::part_names() const {
  std::vector<std::string> names;
  for (const Source& source : sources) names.push_back(source.name);
  for (const Bridge& bridge : bridges) names.push_back(bridge.name());
  return names;
}

bool Recipe::is_bridged(std::string_view name) const {
  return std::ranges::any_of(
      bridges, [&](const Bridge& bridge) { return bridge.from == name || bridge.to == name; });
}

Source& Recipe::source_named(const std::string& name) {
  const auto found = std::ranges::find(sources, name, &Source::name);
  if (found != sources.end()) return *found;
  sources.emplace_back(source_defaults).name = name;
  return sources.back();
}

std::optional<Bridge> bridge_named(std::string_view name) {
  const std::size_t colon = name.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  Bridge bridge{std::string(name.substr(0, colon)), std::string(name.substr(colon + 1))};
  if (!is_source_name(bridge.from) || !is_source_name(bridge.to)) return std::nullopt;
  return bridge;
}

const Options<Bridge>& bridge_options() {
  static const Options<Bridge> options{
      path(&Bridge::path, "path", "FILE", "two label columns and an optional weight"),
      real(&Bridge::weight, "weight", Range::non_negative, "multiplies the bridge after balancing"),
  };
  return options;
}

}  // namespace blendspace::recipe
