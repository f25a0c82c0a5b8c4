#pragma once

#include <cstdint>
#include <string>

#include "blendspace/questions.hpp"
#include "model/serial_writer.hpp"

namespace blendspace::exports {

/// The file of `infer -o`, written an item at a time.
class PlacementFile {
 public:
  struct Size {
    Index items;
    /// Of all their labels together.
    Index label_bytes;
    Index rank;
  };
  PlacementFile(const std::string& path, const std::string& model_id, const Size& size);

  void add(const PlacedItem& item);
  void commit() { file_.commit(); }

 private:
  model::SerialWriter file_;
  model::SerialWriter::Rows& vectors_;
  model::SerialWriter::Rows& label_bytes_;
  model::SerialWriter::Rows& label_offsets_;
  model::SerialWriter::Rows& unexplained_;
  std::uint64_t next_offset_ = 0;
};

}  // namespace blendspace::exports
