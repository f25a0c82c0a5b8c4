#include "pipeline/prepared.hpp"

#include <utility>

#include "blend/steps.hpp"
#include "core/error.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/estimate.hpp"

namespace blendspace::pipeline {
namespace {

void prune_source(Prepared& prepared, std::size_t s) {
  const recipe::Source& source = prepared.recipe.sources[s];
  blend::Block& block = prepared.blend.blocks[s];
  if (source.max_share < 1) {
    const Index before = prepared.blend.comm.sum(std::ssize(block.rows));
    drop_common_rows(prepared.blend, block, source.max_share);
    log::note(
        fmt::format("{}: --max-share {} removed {}", source.name, source.max_share,
                    counted(before - prepared.blend.comm.sum(std::ssize(block.rows)), "cell")));
  }
  if (source.min_degree == 0) return;
  const Index removed =
      prune(prepared.blend, block, prepared.description.sources[s].content, source.min_degree);
  if (!prepared.blend.comm.any(!block.rows.empty())) {
    fail("--min-degree {} leaves nothing of source {}; lower it", source.min_degree, source.name);
  }
  log::note(fmt::format("{}: --min-degree {} removed {} cells", source.name, source.min_degree,
                        with_commas(removed)));
}

}  // namespace

Prepared assemble_sources(parallel::Comm comm, recipe::Recipe recipe, Loaded loaded) {
  resolve_defaults(recipe, loaded.sources);
  Prepared prepared{
      .recipe = std::move(recipe),
      .blend = assemble(comm, std::move(loaded.relations), std::move(loaded.blocks)),
      .description = {.sources = std::move(loaded.sources), .figures = std::move(loaded.figures)},
      .tables = std::move(loaded.tables)};
  apply_symmetric(prepared);
  for (std::size_t s = 0; s < prepared.recipe.sources.size(); ++s) prune_source(prepared, s);
  measure_overlap(prepared.blend, prepared.description);
  return prepared;
}

void derive_blocks(Prepared& prepared) {
  blend::Blend& blend = prepared.blend;
  blend.comm.agree([&] {
    for (std::size_t s = 0; s < prepared.recipe.sources.size(); ++s) {
      if (prepared.recipe.sources[s].neighbours == 0) continue;
      blend.blocks.push_back(neighbour_block(blend, blend.blocks[s]));
    }
  });
  if (!prepared.recipe.bridges.empty()) lay_bridges(blend, prepared.recipe, prepared.description);
  normalize_blocks(prepared);
}

void normalize_blocks(Prepared& prepared) {
  blend::Blend& blend = prepared.blend;
  for (blend::Block& block : blend.blocks) {
    // Descriptions come weighted.
    normalize(blend, block,
              block.summary.role == model::BlockRole::descriptions
                  ? recipe::Normalize::none
                  : prepared.recipe.owner_of(block.summary.name).normalize);
    block.summary.cells = blend.comm.sum(std::ssize(block.rows));
  }
  prepared.axes = make_axes(blend, all_blocks(blend));
  prepared.description.rows = prepared.axes.row_count();
  prepared.description.columns = prepared.axes.columns.total();
  log::note(fmt::format("assembled {} rows by {} columns", with_commas(prepared.description.rows),
                        with_commas(prepared.description.columns)));
  // Before balancing, which may itself solve for k values.
  require_room(prepared.blend.comm, prepared.recipe, prepared.description, all_blocks(blend));
}

Prepared prepare_blocks(parallel::Comm comm, const recipe::Recipe& recipe,
                        std::vector<ingest::Records> given, Phases& phases) {
  Loaded loaded = load_sources(comm, recipe, std::move(given), !recipe.output.empty());
  phases.end("read");
  Prepared prepared = assemble_sources(comm, recipe, std::move(loaded));
  derive_blocks(prepared);
  phases.end("assemble");
  return prepared;
}

Prepared prepare(parallel::Comm comm, const recipe::Recipe& recipe,
                 std::vector<ingest::Records> given, Phases& phases) {
  Prepared prepared = prepare_blocks(comm, recipe, std::move(given), phases);
  prepared.balance = balance_blocks(prepared.blend, prepared.recipe);
  prepared.apply_weights();
  phases.end("balance");
  return prepared;
}

}  // namespace blendspace::pipeline
