#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "learning/mining/mining.hpp"
#include "store/scratch.hpp"

namespace blendspace::learning {

/// A model's descriptions, names and attributes, laid out for the predictor in temporary files.
/// Every member is collective.
class DetailIndex {
 public:
  explicit DetailIndex(const Base& base);

  /// Finds the analogues by text, and the comparisons of attributes.
  void mine(const Mining& mining);
  /// Local.
  predict::Details details() const {
    return {texts_ ? &*texts_ : nullptr, attributes_ ? &*attributes_ : nullptr};
  }
  bool is_empty() const { return !index_file_; }
  void save(parallel::ArraySink& sink) const;

 private:
  void open(parallel::Comm comm, const model::File* mined);

  std::unique_ptr<store::Scratch> index_file_;
  std::unique_ptr<store::Scratch> mined_file_;
  std::optional<predict::Texts> texts_;
  std::optional<predict::Attributes> attributes_;
};

/// What its files share.

/// Local. Gives the values that a stored table of pairs has for labels that ascend.
class PairCursor {
 public:
  PairCursor(const model::File& file, const std::string& group);
  std::vector<std::string_view> values_of(std::string_view label);

 private:
  std::optional<model::Strings> keys_;
  std::optional<model::Strings> values_;
  Index next_ = -1;
};

/// Collective, as are the rest.
void write_text_index(parallel::ArraySink& sink, const Base& base);
void mine_text_analogues(parallel::ArraySink& sink, const Mining& mining,
                         const predict::Texts& texts);
void write_attribute_index(parallel::ArraySink& sink, const Base& base);
void mine_comparisons(parallel::ArraySink& sink, const Mining& mining,
                      const predict::Attributes& attributes);

}  // namespace blendspace::learning
