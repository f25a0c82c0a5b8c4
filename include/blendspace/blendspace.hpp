#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "blendspace/error.hpp"

/// Build a model, open one, and ask it. Every function throws a blendspace::Error to fail.
namespace blendspace {

/// The flags of `blendspace build` without their dashes, each with its value, as in
/// `{{"rank", "100"}, {"weight", "wn=0.4"}, {"classic", "true"}, {"output", "model.h5"}}`.
using BuildOptions = std::vector<std::pair<std::string, std::string>>;

/// Does what `blendspace build` does; a source is `[NAME=]PATH`.
///
/// Collective over MPI_COMM_WORLD, of which it uses a duplicate, so the caller's own messages are
/// safe. Starts MPI unless the caller has, and then ends it at exit.
BLENDSPACE_API void build(const std::vector<std::string>& sources, const BuildOptions& options);
/// Does what `blendspace learn` does, with its flags as options. Collective likewise.
BLENDSPACE_API void learn(const std::string& model, const BuildOptions& options);
BLENDSPACE_API const char* version();

/// Warnings, of builds and of questions, go to standard error unless this takes them. An empty
/// handler restores that. Set it before any other thread uses the library.
BLENDSPACE_API void on_warning(std::function<void(const std::string&)> handler);

/// A concept or a document, with a score that orders the answers.
struct Match {
  std::string label;
  double score = 0;
};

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

/// A model file, read as far as it is asked. It needs no MPI. Use it from one thread at a time, and
/// unless HDF5 is thread-safe, all Models so.
class BLENDSPACE_API Model {
 public:
  explicit Model(const std::string& path);
  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  std::string method() const;
  std::vector<double> singular_values() const;
  /// Where a concept or a document lies: its row of U Σ or V Σ, or the square roots of its topic
  /// proportions.
  std::vector<float> vector(const std::string& label) const;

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

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace blendspace
