#include "parallel/arrays.hpp"

namespace blendspace::parallel {

void ArraySink::write_offsets(const std::string& path, std::span<const std::uint64_t> local) {
  const std::uint64_t before = comm_.sum_before(static_cast<Index>(local.back()));
  const auto mine = local.subspan(comm_.is_root() ? 0 : 1);
  stream(path, Element::uint64, std::ssize(mine), flat, [&](Index first, Index count, void* out) {
    auto* offsets = static_cast<std::uint64_t*>(out);
    for (Index i = 0; i < count; ++i) offsets[i] = before + mine[first + i];
  });
}

void ArraySink::write_strings(const std::string& path, const StringTable& local) {
  write(path + "/bytes", local.bytes);
  write_offsets(path + "/offsets", local.offsets);
}

StringTable ArraySource::read_strings(const std::string& path, Index first, Index count) const {
  StringTable table;
  table.offsets = read<std::uint64_t>(path + "/offsets", first, count + 1);
  const std::uint64_t start = table.offsets.front();
  for (std::uint64_t& offset : table.offsets) offset -= start;
  table.bytes = read<char>(path + "/bytes", static_cast<Index>(start),
                           static_cast<Index>(table.offsets.back()));
  return table;
}

}  // namespace blendspace::parallel
