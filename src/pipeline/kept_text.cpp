#include "model/packed_text.hpp"
#include "model/schema.hpp"
#include "parallel/partition.hpp"
#include "pipeline/pairs.hpp"
#include "pipeline/stored_text.hpp"

namespace blendspace::pipeline {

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
  const model::schema::TextPaths paths(source);
  sink.write_strings(paths.ids, sorted.keys);
  sink.write_offsets(paths.offsets, documents.offsets);
  sink.write_strings(paths.blocks, blocks);
  sink.write_offsets(paths.block_offsets, block_offsets);
}

StringPairs load_kept_text(parallel::Comm comm, const model::File& stored, std::size_t source) {
  StringPairs originals;
  comm.agree([&] {
    if (!stored.has(model::schema::TextPaths(source).group)) return;
    model::PackedText text(stored, source);
    const model::Strings ids = text.ids();
    const auto share = parallel::Partition::even(comm, ids.size());
    for (Index d = share.begin(); d < share.end(); ++d)
      originals.push_back(ids[d], text.document(d));
  });
  return originals;
}

}  // namespace blendspace::pipeline
