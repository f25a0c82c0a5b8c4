#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "cli/output.hpp"

namespace blendspace::cli {

/// The flags that say how files of new rows or documents are read.
std::vector<Flag> with_reading_flags(std::vector<Flag> flags);
InputFiles input_files(std::vector<std::string> paths, const Arguments& arguments);

/// A model, and this rank's share of the items in the files that follow it on the command line.
/// Every member is collective.
class NewItems {
 public:
  NewItems(const Arguments& arguments, const Ranks& ranks);

  /// Has each item's own rank make some bytes of it, and gives those to `take` on the first rank,
  /// in the files' order. Only a few thousand are under way at a time.
  void for_each(const std::function<std::string(const NewItem&)>& make,
                const std::function<void(std::string_view)>& take) const;

  struct Described {
    Json row;
    std::vector<std::string> warnings;
  };
  /// Prints a row for every item, and the warnings.
  void print(const Columns& columns,
             const std::function<Described(const NewItem&)>& describe) const;

  const Model& model() const { return *model_; }
  const std::vector<NewItem>& mine() const { return items_.results; }

 private:
  const Arguments& arguments_;
  const Ranks& ranks_;
  std::shared_ptr<const Model> model_;
  Answer<NewItem> items_;
};

}  // namespace blendspace::cli
