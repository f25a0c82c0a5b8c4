#pragma once

#include <set>
#include <span>
#include <utility>
#include <vector>

#include "query/lexicon.hpp"

namespace blendspace::query {

/// The links of a model's bridges, by their concepts. They are looked up when they are first
/// needed.
class Links {
 public:
  Links(const model::Model& opened, const Lexicon& lexicon)
      : model_(opened), lexicon_(lexicon), exist_(opened.file.has(model::schema::links)) {}

  /// False without a bridge, and for a model of format 1, which did not keep its links.
  bool exist() const { return exist_; }

  struct Link {
    Item from;
    Item to;
    auto operator<=>(const Link&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  /// Each link in both directions, ascending.
  std::span<const Link> all() const {
    return links_.get([&] { return read(); });
  }
  std::span<const Link> of(Item item) const;
  /// Whether nearly all links between two sources are the only ones of both their concepts, as
  /// between two lists of the same things. A dictionary's are not.
  bool are_one_to_one(int source, int other) const;

 private:
  std::vector<Link> read() const;

  const model::Model& model_;
  const Lexicon& lexicon_;
  bool exist_;
  Lazy<std::vector<Link>> links_;
  Lazy<std::set<std::pair<int, int>>> many_to_many_;
};

}  // namespace blendspace::query
