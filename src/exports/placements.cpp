#include "exports/exports.hpp"

namespace blendspace::exports {

PlacementFile::PlacementFile(const std::string& path, const std::string& model_id, const Size& size)
    : file_(path),
      vectors_(file_.create("/vectors", Element::float32, size.items, size.rank)),
      label_bytes_(file_.create("/labels/bytes", Element::uint8, size.label_bytes)),
      label_offsets_(file_.create("/labels/offsets", Element::uint64, size.items + 1)),
      unexplained_(file_.create("/unexplained", Element::float64, size.items)) {
  file_.attribute("format", std::string("blendspace-vectors"));
  file_.attribute("format_version", 1);
  file_.attribute("model_id", model_id);
  label_offsets_.append(&next_offset_, 1);
}

void PlacementFile::add(const PlacedItem& item) {
  vectors_.append(item.vector.data(), 1);
  label_bytes_.append(item.label.data(), std::ssize(item.label));
  next_offset_ += item.label.size();
  label_offsets_.append(&next_offset_, 1);
  unexplained_.append(&item.unexplained, 1);
}

}  // namespace blendspace::exports
