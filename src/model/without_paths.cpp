#include "model/without_paths.hpp"

#include <filesystem>

namespace blendspace::model {
namespace {

std::string last_part(const std::string& path) {
  const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
  return (normal.has_filename() ? normal : normal.parent_path()).filename();
}

void drop_folders(std::vector<std::string>& paths) {
  for (std::string& path : paths) path = last_part(path);
}

template <class Owner>
void drop_folders(const recipe::Options<Owner>& options, Owner& owner) {
  for (const recipe::Option<Owner>& option : options) {
    const std::string value = option.get(owner);
    // The file may be gone by now, so only its spelling can tell it from a word.
    const bool is_file = option.type == recipe::ValueType::path ||
                         (option.type == recipe::ValueType::path_or_word && value.starts_with('/'));
    if (is_file && !value.empty()) option.set(owner, last_part(value));
  }
}

}  // namespace

Description without_paths(Description description) {
  for (SourceSummary& source : description.sources) {
    for (std::vector<Shard>* shards : {&source.account.shards, &source.account.removals}) {
      for (Shard& shard : *shards) shard.path = shard.name = "";
    }
  }
  return description;
}

recipe::Recipe without_paths(recipe::Recipe stored) {
  // PETSc's options may name files anywhere within them.
  stored.file = stored.output = stored.checkpoint = stored.petsc = "";
  drop_folders(recipe::build_options(), stored);
  for (recipe::Source& source : stored.sources) {
    drop_folders(recipe::source_options(), source);
    drop_folders(source.reading.paths);
    drop_folders(source.reading.skipped);
    for (recipe::Change& change : source.changes) {
      drop_folders(recipe::file_options(), change.files);
      drop_folders(change.files.paths);
    }
  }
  for (recipe::Bridge& bridge : stored.bridges) drop_folders(recipe::bridge_options(), bridge);
  return stored;
}

}  // namespace blendspace::model
