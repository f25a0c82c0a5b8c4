#include "pipeline/build.hpp"
#include "blendspace/blendspace.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/printable.hpp"
#include "core/version.hpp"
#include "parallel/runtime.hpp"
#include "pipeline/learn.hpp"
#include "recipe/settings.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace blendspace {
namespace {

recipe::Settings settings_of(const BuildOptions& options) {
  recipe::Settings settings;
  for (const auto& [name, value] : options) {
    const auto known =
        std::ranges::count(recipe::build_options(), name, &recipe::OptionInfo::name) +
        std::ranges::count(recipe::source_options(), name, &recipe::OptionInfo::name);
    if (known == 0 && name != "bridge" && name != "recipe")
      fail<UsageError>("there is no option '{}'; use the long names of `blendspace build --help`",
                       name);
    settings[name].push_back(value.empty() && (name == "classic" || name == "learn") ? "true"
                                                                                     : value);
  }
  return settings;
}

void on_all_ranks(const std::function<void(parallel::Comm)>& work) {
  int started = 0;
  MPI_Initialized(&started);
  // A process can start MPI only once.
  if (started == 0) {
    static const parallel::Runtime until_exit;
  }
  const parallel::Runtime runtime;
  const parallel::PrivateComm comm(MPI_COMM_WORLD);
  try {
    work(comm.get());
  } catch (const std::exception& error) {
    if (runtime.all_failed()) throw;
    fmt::print(stderr, "blendspace: error: {}\n", printable(error.what()));
    parallel::Runtime::abort(InputError::code);
  }
}

}  // namespace

void build(const std::vector<std::string>& sources, const BuildOptions& options) {
  const recipe::Recipe recipe = recipe::make_recipe(sources, settings_of(options));
  on_all_ranks([&](parallel::Comm comm) { pipeline::build(comm, recipe); });
}

void learn(const std::string& model, const BuildOptions& options) {
  for (const auto& option : options) {
    if (std::ranges::count(pipeline::learn_options(), option.first) == 0)
      fail<UsageError>("learn has no option '{}'; use the long names of `blendspace learn --help`",
                       option.first);
  }
  on_all_ranks([&](parallel::Comm comm) { pipeline::learn(comm, model, settings_of(options)); });
}

const char* version() { return program_version(); }

void on_warning(std::function<void(const std::string&)> handler) {
  log::redirect_warnings(std::move(handler));
}

}  // namespace blendspace
