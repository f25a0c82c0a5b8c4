#pragma once

#include <set>
#include <span>
#include <utility>
#include <vector>

#include "model/model.hpp"

namespace blendspace::graph {

/// The links of a model's bridges, by their concepts, and their *non-matches*: the pairs that they
/// say are not the same. A bridge of weight 0 has neither. They are looked up when they are first
/// needed.
class Links {
 public:
  using Item = model::Item;
  explicit Links(const model::StoredModel& opened)
      : model_(opened), exist_(opened.file.has(model::schema::links)) {}

  /// Whether the model has any stored.
  bool exist() const { return exist_; }

  struct Link {
    Item from;
    Item to;
    auto operator<=>(const Link&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  /// Each link in both directions, ascending.
  std::span<const Link> all() const { return pairs().links; }
  std::span<const Link> of(Item item) const;
  /// Ascending.
  std::span<const Link> non_matches_of(Item item) const;
  bool is_non_match(Item one, Item other) const;
  /// Whether nearly all links between two sources are the only ones of both their concepts, as
  /// between two lists of the same things. A dictionary's are not.
  bool are_one_to_one(int source, int other) const;

  struct Pairs {
    std::vector<Link> links;
    std::vector<Link> non_matches;
  };
  /// One of `count` even shares of both, which is all that it reads.
  Pairs share(int index, int count) const;

 private:
  const Pairs& pairs() const {
    return pairs_.get([&] { return share(0, 1); });
  }

  const model::StoredModel& model_;
  bool exist_;
  Lazy<Pairs> pairs_;
  Lazy<std::set<std::pair<int, int>>> many_to_many_;
};

}  // namespace blendspace::graph
