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

std::optional<std::string> unpacked(std::string_view frame, std::size_t bytes) {
  if (ZSTD_getFrameContentSize(frame.data(), frame.size()) != bytes) return std::nullopt;
  std::string block(bytes, '\0');
  if (ZSTD_decompress(block.data(), bytes, frame.data(), frame.size()) != bytes)
    return std::nullopt;
  return block;
}

}  // namespace blendspace::model
