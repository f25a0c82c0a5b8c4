#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

/// What `Model::ask` takes and gives. Each question is a command, and its members are that
/// command's arguments and flags: `unlike` is --not, `source` is --in, and an empty one is not
/// given.
namespace blendspace {

template <class Result>
struct Answer {
  /// Best first.
  std::vector<Result> results = {};
  /// What the user should hear, such as how an unknown word was taken.
  std::vector<std::string> warnings = {};
  /// Only where several questions are asked together, so that one does not fail them all.
  std::optional<std::string> error = {};
};

/// The files of --given and --given-text. Either may be empty.
struct GivenFiles {
  std::string assertions = {};
  std::string descriptions = {};
};

/// The flags --among, --type, --prefix and --type-relations. An answer must meet all that are
/// given.
struct AnswerFilter {
  /// A file with a label a line.
  std::string among = {};
  std::string type = {};
  std::string prefix = {};
  std::vector<std::string> type_relations = {};

  bool is_empty() const { return among.empty() && type.empty() && prefix.empty(); }
};

/// A concept or a document, with a score that orders the answers.
struct Match {
  std::string label;
  double score = 0;
};

struct SimilarQuestion {
  std::vector<std::string> concepts;
  std::vector<std::string> unlike = {};
  std::string source = {};
  std::string kind = {};
  std::string senses_of = {};
  std::int64_t top = 10;
  std::string ranking = {};
};

struct RelatedQuestion {
  std::vector<std::string> concepts;
  std::vector<std::string> unlike = {};
  std::string source = {};
  std::string kind = {};
  std::int64_t top = 10;
};

/// `a` is to `b` as `c` is to what?
struct AnalogyQuestion {
  std::string a;
  std::string b;
  std::string c;
  std::string source = {};
  std::int64_t top = 10;
  std::string ranking = {};
};

/// "_" leaves a slot open. A model without relations takes a row as `start` and a column as `end`.
struct PredictQuestion {
  std::string start;
  std::string relation;
  std::string end;
  bool only_new = false;
  bool explain = false;
  std::string evidence = "all";
  std::string source = {};
  std::int64_t top = 10;
};

/// An assertion behind a prediction, or a link that follows from labels or a bridge.
struct Ground {
  std::string start;
  /// With `not` before it for a denial.
  std::string relation;
  std::string end;
  /// False for a denial and for a derived link.
  bool is_asserted = true;
  /// None for a derived link.
  std::vector<std::string> sources = {};
  /// Its weight among the others, in `Prediction::support`.
  double score = 0;
};

struct LearnedRule {
  /// Such as `A IsA C, if A IsA B and B IsA C`.
  std::string text;
  std::string relation;
  bool has_constants = false;
  /// The share of its trials that were right, if five more had been wrong.
  double confidence = 0;
  /// How often it was right, of the times that it applied.
  double right = 0;
  double reached = 0;
  /// Whether those two are estimated from a sample.
  bool is_sampled = false;
};

/// What one kind of evidence adds to a score.
struct Reason {
  std::string kind;
  double contribution = 0;
  std::optional<LearnedRule> rule = {};
  std::vector<Ground> grounds = {};
};

struct Prediction {
  std::string start;
  std::string relation;
  std::string end;
  double score = 0;
  /// Whether a source asserts or denies it, and whether the denials weigh more.
  bool known = false;
  bool denied = false;
  /// From 0 to 1, for a model that has learned.
  std::optional<double> confidence = {};
  /// With `explain`: the assertions that speak for it, and the parts of its score.
  std::vector<Ground> support = {};
  std::vector<Reason> evidence = {};
};

/// `query`: conditions such as `?x IsA bird . not ?x CapableOf fly`.
struct ConditionsQuestion {
  std::string text;
  std::int64_t top = 10;
};

/// One condition, with its variables filled in.
struct ConditionStep {
  std::string start;
  std::string relation;
  std::string end;
  bool negated = false;
  /// Whether the sources assert it, or for a negated one deny it.
  bool known = false;
  /// That the condition is met: 1 if it is known.
  double confidence = 0;
};

struct Solution {
  /// Each variable, without its `?`, and its concept. The first is the answer.
  std::vector<std::pair<std::string, std::string>> bindings;
  /// The product of its steps'.
  double confidence = 0;
  /// Whether the sources alone give it: they assert each plain condition, and no negated one.
  bool known = false;
  std::vector<ConditionStep> steps = {};
};

/// What the sources say of a concept, at either end, the heaviest first.
struct KnownQuestion {
  std::string concept_label;
  std::int64_t top = 10;
};

struct KnownAssertion {
  std::string start;
  std::string relation;
  std::string end;
  /// Of all sources together; negative for a denial, and 0 if none of them counts.
  double weight = 0;
  /// Those that have it. Of a contradiction, those that assert it.
  std::vector<std::string> sources = {};
  /// Of a contradiction, those that deny it. Otherwise empty.
  std::vector<std::string> denied_by = {};
};

/// An assertion with one end open, such as `{"", "IsA", "animal", 1}`.
struct WeightedFeature {
  std::string start;
  std::string relation;
  std::string end;
  double weight = 1;
};

/// `predict --feature`: the concepts that fit these.
struct FeatureQuestion {
  std::vector<WeightedFeature> features;
  bool only_new = false;
  std::string source = {};
  std::int64_t top = 10;
};

/// `info --rules`: as many of each kind.
struct RulesQuestion {
  std::int64_t top = 20;
};

struct AxesQuestion {
  /// All, if not given.
  std::optional<std::int64_t> count = {};
  std::int64_t top = 10;
  std::string ranking = {};
  /// As many as `top`, if not given.
  std::optional<std::int64_t> documents = {};
};

struct AxisEnds {
  double value = 0;
  /// A topic has its top words as `positive`, each with its probability there.
  std::vector<Match> positive = {};
  std::vector<Match> negative = {};
  std::vector<Match> documents = {};
  /// Of a topic's top ten words.
  std::optional<double> coherence = {};
  /// Of a topic, each with how often it is expected to stand there.
  std::vector<Match> phrases = {};
};

struct SearchQuestion {
  std::string text;
  std::string unlike = {};
  std::string ranking = "mixed";
  std::string category = {};
  std::string source = {};
  std::int64_t top = 10;
  /// If the model knows no word of the text, give a warning and no results, and do not throw.
  bool allows_unknown = false;
};

struct RecommendQuestion {
  /// The ids of documents.
  std::vector<std::string> liked;
  std::string ranking = "mixed";
  std::string category = {};
  std::string source = {};
  std::int64_t top = 10;
};

/// What `search` shows of some documents, for a model that was built with --keep-text.
struct ExcerptQuestion {
  std::vector<std::string> ids;
  /// The words that a snippet should have. Without any, it is the document's beginning.
  std::string text = {};
};

struct Excerpt {
  std::string id;
  std::string title = {};
  std::string snippet = {};
  /// The words of both that match, as they are written there.
  std::vector<std::string> matched = {};
};

/// Files of documents, rows or assertions. They are read as the model's own were, but for
/// `options`, which are flags such as `{"format", "lines"}`.
struct InputFiles {
  std::vector<std::string> paths;
  std::vector<std::pair<std::string, std::string>> options = {};
};

/// Something that a model has not seen.
struct NewItem {
  enum class Kind { document, row, described_concept };

  std::string label;
  Kind kind = Kind::document;
  std::string text = {};
  /// A document's terms or a row's columns, with their values.
  std::vector<std::pair<std::string, double>> cells = {};
  /// What is asserted of a concept, with its own end left empty.
  std::vector<WeightedFeature> features = {};
  /// A document's labels, as its file has them.
  std::vector<std::string> categories = {};
  /// Ascends in the order in which items first appear in their files.
  std::int64_t position = 0;
};

/// It has one result.
struct InferQuestion {
  NewItem item;
  /// How many neighbours; 0 spares looking for them.
  std::int64_t top = 5;
};

struct PlacedItem {
  std::string label;
  /// In the coordinates of U Σ and V Σ; for topics, the proportions.
  std::vector<float> vector = {};
  /// The share of it that lies outside the axes. For topics and for a sentence, the share of its
  /// words that are unknown.
  double unexplained = 1;
  std::vector<std::string> unknown = {};
  std::vector<Match> similar = {};
  /// Those that were found in a sentence, if the model has assertions and no documents.
  std::vector<std::string> concepts = {};
};

/// Its results are the heaviest categories and all above them, each parent before its children.
/// A document that fits no category has none, unless `closest` asks for them all the same.
struct ClassifyQuestion {
  NewItem document;
  std::int64_t top = 10;
  bool closest = false;
};

struct CategoryWeight {
  std::string id;
  std::string name;
  std::int64_t level = 1;
  double weight = 0;
  /// Its id; none for a root.
  std::optional<std::string> parent = {};
  /// Whether it is one of the labels that the document gets.
  bool is_label = false;
};

}  // namespace blendspace
