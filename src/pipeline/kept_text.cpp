#include "pipeline/kept_text.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "model/packed_text.hpp"
#include "model/schema.hpp"
#include "parallel/partition.hpp"
#include "pipeline/pairs.hpp"

namespace blendspace::pipeline {
namespace {

StringTable unpack_documents(const parallel::ArraySource& stored,
                             const model::schema::KeptText& paths, const Buffer<Index>& offsets) {
  const Buffer<Index> block_offsets = stored.read<Index>(paths.block_offsets);
  StringTable documents;
  std::string block;
  Index block_start = 0;
  for (std::size_t d = 0; d + 1 < offsets.size(); ++d) {
    if (offsets[d] >= block_start + std::ssize(block)) {
      const Index b =
          std::ranges::upper_bound(block_offsets, offsets[d]) - block_offsets.begin() - 1;
      block_start = block_offsets.at(b);
      std::optional<std::string> found = model::unpacked(stored.read_strings(paths.blocks, b, 1)[0],
                                                         block_offsets.at(b + 1) - block_start);
      if (!found) fail("the model's {} is damaged; build the model again", paths.blocks);
      block = std::move(*found);
    }
    documents.push_back(
        std::string_view(block).substr(offsets[d] - block_start, offsets[d + 1] - offsets[d]));
  }
  return documents;
}

}  // namespace

void save_kept_text(parallel::ArraySink& sink, std::size_t source, const StringPairs& originals) {
  const StringPairs sorted = sorted_pairs(sink.comm(), originals, KeptPairs::first_of_key);
  const StringTable& documents = sorted.values;
  StringTable blocks;
  Buffer<std::uint64_t> block_offsets{0};
  sink.comm().agree([&] {
    for (std::size_t d = 1; d <= documents.size(); ++d) {
      const std::size_t bytes = documents.offsets[d] - block_offsets.back();
      if (bytes < model::text_block_bytes && d < documents.size()) continue;
      blocks.push_back(model::packed({documents.bytes.data() + block_offsets.back(), bytes}));
      block_offsets.push_back(documents.offsets[d]);
    }
  });
  const model::schema::KeptText paths(source);
  sink.write_strings(paths.ids, sorted.keys);
  sink.write_offsets(paths.offsets, documents.offsets);
  sink.write_strings(paths.blocks, blocks);
  sink.write_offsets(paths.block_offsets, block_offsets);
}

StringPairs load_kept_text(parallel::Comm comm, const parallel::ArraySource& stored,
                           std::size_t source) {
  const model::schema::KeptText paths(source);
  StringPairs originals;
  comm.agree([&] {
    if (!stored.has(paths.group)) return;
    const auto share = parallel::Partition::even(comm, stored.count_strings(paths.ids));
    originals = {
        stored.read_strings(paths.ids, share.begin(), share.size()),
        unpack_documents(stored, paths,
                         stored.read<Index>(paths.offsets, share.begin(), share.size() + 1))};
  });
  return originals;
}

}  // namespace blendspace::pipeline
