#include "model/packed_text.hpp"

#include <zstd.h>

#include "core/error.hpp"

namespace blendspace::model {

std::string packed(std::string_view block) {
  // Higher levels gain a few percent on prose, and take several times as long.
  constexpr int level = 6;
  std::string frame(ZSTD_compressBound(block.size()), '\0');
  const std::size_t size =
      ZSTD_compress(frame.data(), frame.size(), block.data(), block.size(), level);
  if (ZSTD_isError(size) != 0) fail("cannot compress the text: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string_view PackedText::document(Index place) {
  const Index start = offsets_[place];
  if (start < block_start_ || start >= block_start_ + std::ssize(block_)) {
    const Array<Index> block_offsets(file_, paths_.block_offsets);
    const Index b = block_offsets.lower_bound(start + 1) - 1;
    const std::string_view frame = Strings(file_, paths_.blocks)[b];
    block_start_ = block_offsets[b];
    const auto bytes = static_cast<std::size_t>(block_offsets[b + 1] - block_start_);
    if (ZSTD_getFrameContentSize(frame.data(), frame.size()) != bytes)
      file_.fail_damaged(paths_.blocks);
    block_.resize(bytes);
    if (ZSTD_decompress(block_.data(), bytes, frame.data(), frame.size()) != bytes)
      file_.fail_damaged(paths_.blocks);
  }
  return std::string_view(block_).substr(start - block_start_, offsets_[place + 1] - start);
}

}  // namespace blendspace::model
