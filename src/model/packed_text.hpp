#pragma once

#include <string>
#include <string_view>

#include "model/array.hpp"
#include "model/schema.hpp"

/// How --keep-text stores documents. Each is its title, a line break and its text. They stand end
/// to end in the order of their ids, and that stream is compressed in blocks of whole documents.
namespace blendspace::model {

/// Larger blocks pack better, and one must be unpacked for every result that is shown.
inline constexpr std::size_t text_block_bytes = 256 << 10;

/// One Zstandard frame.
std::string packed(std::string_view block);

/// Reads one source's documents, and keeps the block that it unpacked last. For one thread.
class PackedText {
 public:
  PackedText(const File& file, std::size_t source) : file_(file), paths_(source) {}

  Strings ids() const { return {file_, paths_.ids}; }
  /// By its position among the ids. Valid until the next call.
  std::string_view document(Index place);

 private:
  const File& file_;
  schema::TextPaths paths_;
  Array<Index> offsets_{file_, paths_.offsets};
  std::string block_;
  Index block_start_ = 0;
};

}  // namespace blendspace::model
