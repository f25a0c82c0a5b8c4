#pragma once

#include <string>
#include <vector>

#include "commands/request.hpp"
#include "recipe/settings.hpp"

/// The keys of a recipe as arguments of the commands that take one. recipe/ describes and checks
/// them.
namespace blendspace::commands {

/// `own`, and then an argument for each other key of a recipe that is `wanted`.
std::vector<Argument> with_recipe_arguments(std::vector<Argument> own,
                                            bool (*wanted)(const std::string& key));

/// Whether it has no use where several models are tried, or where one is changed.
bool serves_one_build(const std::string& key);

recipe::Settings settings_of(const Request& request);

/// For the function of blendspace/mpi.hpp that is named as the command.
/// @throws UsageError for an option that the command lacks.
Request request_of(const std::string& command, std::vector<std::string> words,
                   const BuildOptions& options);

/// Collective. Replies to a program with what `info` says of a model that has been written.
void describe_output(const std::string& path, const Request& request, Reply& reply);

}  // namespace blendspace::commands
