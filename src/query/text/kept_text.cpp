#include "query/text/kept_text.hpp"

#include <utility>

#include "model/packed_text.hpp"

namespace blendspace::query {

KeptText::Source::Source(const model::File& file, const model::schema::KeptText& paths,
                         std::string label_prefix)
    : prefix(std::move(label_prefix)),
      ids(file, paths.ids),
      offsets(file, paths.offsets),
      blocks(file, paths.blocks),
      block_offsets(file, paths.block_offsets) {}

KeptText::KeptText(const model::Model& opened) : file_(opened.file) {
  const std::vector<model::SourceSummary>& sources = opened.description.sources;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const model::schema::KeptText paths(s);
    if (sources[s].content == model::Content::documents && file_.has(paths.group))
      sources_.emplace_back(file_, paths, sources[s].apart ? sources[s].name + ":" : "");
  }
}

std::optional<Original> KeptText::find(std::string_view label) const {
  for (const Source& source : sources_) {
    const Index place =
        label.starts_with(source.prefix) ? source.ids.find(label.substr(source.prefix.size())) : -1;
    if (place < 0) continue;
    const Index start = source.offsets[place];
    const Index b = source.block_offsets.lower_bound(start + 1) - 1;
    const Index block_start = source.block_offsets[b];
    const std::optional<std::string> block =
        model::unpacked(source.blocks[b], source.block_offsets[b + 1] - block_start);
    if (!block) file_.fail_damaged(model::schema::kept_text);
    const std::string_view whole =
        std::string_view(*block).substr(start - block_start, source.offsets[place + 1] - start);
    const std::size_t title_end = whole.find('\n');
    return Original{std::string(whole.substr(0, title_end)),
                    std::string(whole.substr(title_end + 1))};
  }
  return std::nullopt;
}

}  // namespace blendspace::query
