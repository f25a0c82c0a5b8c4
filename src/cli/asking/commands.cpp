#include "cli/asking/commands.hpp"

#include <vector>

namespace blendspace::cli {

std::vector<Command> asking_commands() {
  return {info_command(),     similar_command(),   related_command(), known_command(),
          predict_command(),  analogy_command(),   axes_command(),    search_command(),
          classify_command(), recommend_command(), infer_command(),   evaluate_command(),
          export_command(),   report_command(),    serve_command()};
}

}  // namespace blendspace::cli
