#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "model/model.hpp"

namespace blendspace::query {

struct Original {
  /// Empty if its file gave it none.
  std::string title;
  std::string text;
};

/// The documents of the sources that were built with --keep-text.
class KeptText {
 public:
  explicit KeptText(const model::Model& opened);

  bool exists() const { return !sources_.empty(); }
  /// By a document's label. None if its source kept no text. It costs unpacking one block.
  std::optional<Original> find(std::string_view label) const;

 private:
  struct Source {
    Source(const model::File& file, const model::schema::KeptText& paths, std::string label_prefix);

    std::string prefix;
    model::Strings ids;
    model::Array<Index> offsets;
    model::Strings blocks;
    model::Array<Index> block_offsets;
  };
  const model::File& file_;
  std::deque<Source> sources_;
};

}  // namespace blendspace::query
