#pragma once

#include <memory>
#include <optional>
#include <string>

#include "ingest/ingest.hpp"
#include "ingest/records.hpp"
#include "recipe/recipe.hpp"
#include "store/reader.hpp"

namespace blendspace::updating {

/// A model that is to be updated.
class StoredSources {
 public:
  /// Collective.
  /// @throws InputError if the file is no full model.
  StoredSources(parallel::Comm comm, const std::string& path);

  /// What an update will do around one source.
  struct Plan {
    bool changes_it = false;
    /// Whether any source changes, comes or goes.
    bool changes_any = false;
    /// Whether the new model has sources of assertions, and of text.
    bool has_knowledge = false;
    bool has_text = false;
    /// Whether a source of assertions changes or comes, and one of text changes, comes or goes.
    bool changes_knowledge = false;
    bool changes_text = false;
  };

  /// Collective. The given records of the source at this position.
  /// @throws InputError if they cannot be had, so that the result would not be that of a rebuild.
  ingest::Records given(std::size_t source, const Plan& plan) const;
  const store::Reader& reader() const { return *reader_; }

  recipe::Recipe recipe;
  model::Description description;

 private:
  /// What reads the files that the source has read, if they are all there unchanged.
  std::optional<recipe::Source> with_its_files(std::size_t source) const;
  ingest::Records read_again(std::size_t source, const recipe::Source& files) const;
  ingest::Records from_final_cells(std::size_t source, const Plan& plan) const;
  ingest::Records with_order_if_needed(std::size_t source, const Plan& plan) const;
  /// Which of the files that say how the source is read has changed since; empty if none has.
  std::string changed_rule(std::size_t source) const;

  parallel::Comm comm_;
  std::unique_ptr<store::Reader> reader_;
  /// The recipe names these, so they must last through the whole update.
  std::vector<std::shared_ptr<const input::Frame>> frames_;
};

}  // namespace blendspace::updating
