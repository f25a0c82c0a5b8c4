#pragma once

#include <optional>
#include <string>
#include <string_view>

/// How --keep-text stores documents. Each is its title, a line break and its text. They stand end
/// to end in the order of their ids, and that stream is compressed in blocks of whole documents.
namespace blendspace::model {

/// Larger blocks pack better, and one must be unpacked for every result that is shown.
inline constexpr std::size_t text_block_bytes = 256 << 10;

/// One Zstandard frame.
std::string packed(std::string_view block);
/// None if the frame does not hold that many bytes.
std::optional<std::string> unpacked(std::string_view frame, std::size_t bytes);

}  // namespace blendspace::model
