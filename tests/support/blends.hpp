#pragma once

#include "blend/assemble.hpp"
#include "blend/steps.hpp"

namespace blendspace::blend {

struct Stated {
  std::string start;
  LocalIndex relation;
  std::string end;
  double weight;
};
using Source = std::vector<Stated>;

/// Hands the assertions out in turn, so that some ranks may get none. Their relations are R and S.
inline Blend blend_of(const std::vector<Source>& sources,
                      recipe::Normalize scheme = recipe::Normalize::none) {
  const auto comm = parallel::Comm::world();
  std::vector<LooseBlock> blocks;
  for (const Source& source : sources) {
    LooseBlock block{.summary = {.name = std::string(1, static_cast<char>('a' + blocks.size()))},
                     .slots = {model::feature_slot(0, model::Side::start),
                               model::feature_slot(1, model::Side::start)},
                     .mirrored = true};
    block.pieces.emplace_back();
    for (std::size_t i = comm.rank(); i < source.size(); i += comm.size()) {
      const auto first = static_cast<LocalIndex>(block.labels.size());
      block.labels.push_back(source[i].start);
      block.labels.push_back(source[i].end);
      block.pieces[0].push_back({first, source[i].relation, first + 1, source[i].weight});
    }
    blocks.push_back(std::move(block));
  }
  Blend blend = assemble(comm, {"R", "S"}, std::move(blocks));
  for (Block& block : blend.blocks) normalize(blend, block, scheme);
  return blend;
}

using DenseRows = std::vector<std::vector<double>>;

/// One source of plain cells, without the zeros. Up to 26 rows and columns keep their order.
inline Blend blend_of_cells(const DenseRows& rows,
                            recipe::Normalize scheme = recipe::Normalize::none) {
  const auto comm = parallel::Comm::world();
  std::vector<LooseBlock> blocks(1);
  LooseBlock& block = blocks[0];
  block.slots = {model::slot_of(model::Kind::column)};
  block.pieces.emplace_back();
  for (std::size_t i = comm.rank(); i < rows.size(); i += comm.size()) {
    for (std::size_t j = 0; j < rows[i].size(); ++j) {
      if (rows[i][j] == 0) continue;
      const auto first = static_cast<LocalIndex>(block.labels.size());
      block.labels.push_back(std::string{'r', static_cast<char>('a' + i)});
      block.labels.push_back(std::string{'c', static_cast<char>('a' + j)});
      block.pieces[0].push_back({first, 0, first + 1, rows[i][j]});
    }
  }
  Blend blend = assemble(comm, {}, std::move(blocks));
  normalize(blend, blend.blocks[0], scheme);
  return blend;
}

}  // namespace blendspace::blend
