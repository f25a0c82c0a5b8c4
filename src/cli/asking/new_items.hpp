#pragma once

#include "cli/asking/output.hpp"
#include "cli/asking/ranks.hpp"
#include "evaluate/new_items.hpp"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace blendspace::cli {

/// As the model's own files were read, but for what `with_reading_flags` overrules.
recipe::Reading reading_of(const query::Session& session, const Arguments& arguments,
                           std::vector<std::string> paths);

/// A model, and this rank's share of the items in the files that follow it on the command line.
struct NewItems {
  /// Collective.
  explicit NewItems(const Arguments& arguments);
  /// Collective. Prints `describe(item)` for every item, in the files' order, and the warnings.
  void print(const Arguments& arguments, const Columns& columns,
             const std::function<Json(const query::NewItem&)>& describe) const;

  Ranks ranks;
  std::unique_ptr<query::Session> session;
  std::vector<query::NewItem> items;
};

}  // namespace blendspace::cli
