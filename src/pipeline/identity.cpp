#include "pipeline/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/hash.hpp"
#include "core/strings.hpp"
#include "core/version.hpp"
#include "ingest/ingest.hpp"
#include "model/layout.hpp"

namespace blendspace::pipeline {
namespace {

std::string contents(std::vector<model::Shard> shards) {
  std::ranges::sort(shards, {}, &model::Shard::hash);
  std::string text;
  for (const model::Shard& shard : shards) text += fmt::format(" {}/{}", shard.bytes, shard.hash);
  return text;
}

template <class Owner>
void add_options(parallel::Comm comm, std::string& text, const std::string& scope,
                 const recipe::Options<Owner>& options, const Owner& owner) {
  static const std::set<std::string> free_to_change{
      "output",           "tol",   "iterations", "checkpoint",
      "checkpoint-every", "petsc", "align-to",   "memory-per-rank"};
  for (const recipe::Option<Owner>& option : options) {
    const std::string value = option.get(owner);
    if (value.empty() || free_to_change.contains(option.name)) continue;
    // An update no longer needs the files that the old records were read with.
    std::error_code ignored;
    if (comm.any(option.is_path(value) && (std::filesystem::exists(value, ignored) ||
                                           value.find_first_of("*?[{") != std::string::npos))) {
      text += fmt::format("the file of --{}{}:{}\n", option.name, scope,
                          contents(ingest::identify_shards(comm, {.paths = {value}})));
    } else {
      text += fmt::format("--{}{}: {}\n", option.name, scope, value);
    }
  }
}

}  // namespace

std::string identity(parallel::Comm comm, const recipe::Recipe& resolved,
                     std::span<const model::SourceSummary> sources) {
  std::string text;
  add_options(comm, text, "", recipe::build_options(), resolved);
  for (std::size_t s = 0; s < sources.size(); ++s) {
    text += fmt::format("the input of source {}:{}\n", sources[s].name,
                        contents(sources[s].account.shards));
    add_options(comm, text, " of source " + sources[s].name, recipe::source_options(),
                resolved.sources[s]);
    const std::vector<recipe::Change>& changes = resolved.sources[s].changes;
    for (std::size_t c = 0; c < changes.size(); ++c) {
      const std::string scope =
          fmt::format(" of {} {} of source {}", changes[c].removes ? "removal" : "addition", c + 1,
                      sources[s].name);
      add_options(comm, text, scope, recipe::file_options(), changes[c].files);
    }
    if (!changes.empty())
      text += fmt::format("what is removed from source {}:{}\n", sources[s].name,
                          contents(sources[s].account.removals));
  }
  for (const recipe::Bridge& bridge : resolved.bridges) {
    add_options(comm, text, fmt::format(" of bridge {} to {}", bridge.from, bridge.to),
                recipe::bridge_options(), bridge);
  }
  return text;
}

std::string reading_identity(parallel::Comm comm, const recipe::Recipe& recipe) {
  std::string text;
  for (const recipe::Source& source : recipe.sources)
    add_options(comm, text, " of source " + source.name, recipe::source_options(), source);
  return text;
}

std::string first_difference(const std::string& before, const std::string& now) {
  const std::vector<std::string> old_lines = split(before, '\n');
  const std::vector<std::string> new_lines = split(now, '\n');
  for (const auto& [lines, others] :
       {std::pair(&new_lines, &old_lines), std::pair(&old_lines, &new_lines)}) {
    for (const std::string& line : *lines) {
      if (std::ranges::count(*others, line) == 0) return line.substr(0, line.find(':'));
    }
  }
  return "the order of the sources";
}

std::string learning_identity(parallel::Comm comm, const recipe::Recipe& recipe) {
  std::string text = fmt::format("--seed: {}\n", recipe.seed);
  add_options(comm, text, "", recipe::learning_options(), recipe.learning);
  add_options(comm, text, "", recipe::collective_options(), recipe.collective);
  return text;
}

void claim_for(store::CheckpointFolder& folder, const model::File& model,
               const std::string& options) {
  const std::string identity =
      fmt::format("the model: {}\n{}", model.attribute("model_id"), options);
  if (folder.matrix() == nullptr) {
    folder.save_matrix(identity, [](parallel::ArraySink& /*sink*/) {});
  } else if (folder.identity() != identity) {
    fail(
        "{} has changed since the checkpoint in {} was made; restore it, or remove that folder to "
        "start again",
        first_difference(folder.identity(), identity), folder.path());
  }
}

void write_identity(store::Writer& model, const std::string& method, const std::string& origin) {
  model.attribute("format", model::format_name);
  model.attribute("format_version", model::format_version);
  model.attribute("method", method);
  model.attribute("model_id", fmt::format("{:016x}", hash(origin)));
  model.attribute("version", program_version());
}

}  // namespace blendspace::pipeline
