#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "blendspace/error.hpp"
#include "blendspace/measures.hpp"
#include "blendspace/questions.hpp"

/// Build a model, open one, and ask it. Every function throws a blendspace::Error to fail.
namespace blendspace {

/// The flags of `blendspace build` without their dashes, each with its value, as in
/// `{{"rank", "100"}, {"weight", "wn=0.4"}, {"classic", "true"}, {"output", "model.h5"}}`.
using BuildOptions = std::vector<std::pair<std::string, std::string>>;

/// Does what `blendspace build` does; a source is `[NAME=]PATH`.
///
/// Collective over MPI_COMM_WORLD, of which it uses a duplicate, so the caller's own messages are
/// safe. Starts MPI unless the caller has, and then ends it at exit. blendspace/mpi.hpp has this
/// for any communicator, and the other commands that build.
BLENDSPACE_API void build(const std::vector<std::string>& sources, const BuildOptions& options);
/// Does what `blendspace learn` does, with its flags as options. Collective likewise.
BLENDSPACE_API void learn(const std::string& model, const BuildOptions& options);
BLENDSPACE_API const char* version();

/// Warnings that are not part of an answer go to standard error unless this takes them. An empty
/// handler restores that. Set it before any other thread uses the library.
BLENDSPACE_API void on_warning(std::function<void(const std::string&)> handler);

/// The ids and texts of a file of queries, as `search --queries` takes it.
BLENDSPACE_API std::vector<std::pair<std::string, std::string>> read_queries(
    const std::string& path);

struct Assertion {
  std::string start;
  std::string relation;
  std::string end;
  double score = 0;
  /// Whether a source asserts or denies it.
  bool known = false;
};

/// The flags of the same names. A question ignores those that its command lacks.
struct AskOptions {
  std::int64_t top = 10;
  /// As --not, --in and --new.
  std::vector<std::string> unlike = {};
  std::string source = {};
  bool only_new = false;
  std::string ranking = "mixed";
};

/// The flags of `blendspace export`. An empty one is not given.
struct ExportOptions {
  std::string format;
  std::string kind = {};
  std::string scale = {};
  std::string source = {};
  bool aligned = false;
  /// Whose vectors, in this order, in place of all of the kind.
  std::optional<std::vector<std::string>> labels = {};
};

/// A row of `width` numbers for each label.
struct Vectors {
  std::vector<std::string> labels = {};
  std::int64_t width = 0;
  std::vector<float> values = {};
  std::vector<std::string> warnings = {};
};

/// What a model is, and so what it can be asked.
struct ModelSummary {
  std::string model_id;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t rank = 0;
  std::vector<std::string> sources = {};
  std::vector<std::string> relations = {};
  bool has_topics = false;
  bool has_documents = false;
  bool has_categories = false;
  bool is_learned = false;
  /// Whether some source was built with --keep-text.
  bool has_text = false;
  bool is_classic = false;
};

/// A model file, read as far as it is asked. It needs no MPI. It never changes, so any number of
/// threads may use it at once. Replace the file by renaming another over it, not by writing to it.
class BLENDSPACE_API Model {
 public:
  explicit Model(const std::string& path);
  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  /// The same model, for which these hold too when it is asked for predictions, for similar
  /// concepts, or to evaluate links. They may name new concepts. This model sees nothing of them.
  Model given(const GivenFiles& files) const;

  /// The same model, whose predictions, similar concepts, solutions and evaluated links have only
  /// such answers. Call `given` first, if both are wanted.
  Model among(const AnswerFilter& filter) const;

  /// The id that a source used for a concept or a relation that is shown by another name.
  std::optional<std::string> id_of(const std::string& label) const;
  std::optional<std::string> id_of_relation(const std::string& relation) const;

  std::string method() const;
  std::vector<double> singular_values() const;
  /// Where a concept or a document lies: its row of U Σ or V Σ, or the square roots of its topic
  /// proportions.
  std::vector<float> vector(const std::string& label) const;

  /// What `export_to` would write. The format does not matter.
  Vectors vectors(const ExportOptions& options) const;

  const ModelSummary& summary() const;
  /// All that `info --json` prints, and what `info --recipe` does.
  std::string info_json() const;
  std::string recipe() const;
  /// Reads the whole file against its checksums.
  void verify() const;

  Answer<Match> ask(const SimilarQuestion& question) const;
  /// Together these cost little more than one. One that fails gets an `error`.
  std::vector<Answer<Match>> ask(const std::vector<SimilarQuestion>& questions) const;
  Answer<Match> ask(const RelatedQuestion& question) const;
  Answer<Match> ask(const AnalogyQuestion& question) const;
  Answer<Prediction> ask(const PredictQuestion& question) const;
  Answer<Solution> ask(const ConditionsQuestion& question) const;
  Answer<KnownAssertion> ask(const KnownQuestion& question) const;
  Answer<Match> ask(const FeatureQuestion& question) const;
  Answer<LearnedRule> ask(const RulesQuestion& question) const;
  Answer<AxisEnds> ask(const AxesQuestion& question) const;
  Answer<Match> ask(const SearchQuestion& question) const;
  Answer<Match> ask(const RecommendQuestion& question) const;
  Answer<Excerpt> ask(const ExcerptQuestion& question) const;
  Answer<PlacedItem> ask(const InferQuestion& question) const;
  Answer<CategoryWeight> ask(const ClassifyQuestion& question) const;

  /// The documents, rows or new concepts in some files, by position. If they are dealt into
  /// `parts`, only those of number `part` are held. Of an assertion's two concepts, those that the
  /// model lacks are new; if it has both, the start is taken.
  Answer<NewItem> read_new_items(const InputFiles& files, int part = 0, int parts = 1) const;

  Evaluation evaluate(const SimilarityTest& test) const;
  Evaluation evaluate(const RatingsTest& test) const;
  Evaluation evaluate(const LinksTest& test) const;
  Evaluation evaluate(const TranslationsTest& test) const;
  Evaluation evaluate(const LabelledTest& test) const;
  Evaluation evaluate(const QueriesTest& test) const;
  Evaluation evaluate(const HeldOutTest& test) const;
  Evaluation evaluate(const CategoriesTest& test) const;

  /// `export`, `report` and `infer -o`.
  void export_to(const std::string& path, const ExportOptions& options) const;
  void write_report(const std::string& path) const;
  void write_placed(const std::vector<NewItem>& items, const std::string& path) const;

  /// Short forms of `ask`, whose warnings go to `on_warning`.
  std::vector<Match> similar(const std::vector<std::string>& concepts,
                             const AskOptions& options = {}) const;
  std::vector<Match> related(const std::vector<std::string>& concepts,
                             const AskOptions& options = {}) const;
  std::vector<Match> analogy(const std::string& a, const std::string& b, const std::string& c,
                             const AskOptions& options = {}) const;
  /// "_" leaves a slot open.
  std::vector<Assertion> predict(const std::string& start, const std::string& relation,
                                 const std::string& end, const AskOptions& options = {}) const;
  /// From 0 to 1, for a model that has learned.
  double confidence(const std::string& start, const std::string& relation,
                    const std::string& end) const;
  std::vector<Match> search(const std::string& text, const AskOptions& options = {}) const;

  /// For the library's own code.
  struct State;
  const State& state() const { return *state_; }

 private:
  explicit Model(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace blendspace
