#include "model/serial_writer.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"

namespace blendspace::model {

SerialWriter::SerialWriter(const std::string& path)
    : target_(path), pending_(path), reserved_(bytes_needed(0, 1)) {
  pending_.reserve(reserved_);
  const Hdf5Lock lock;
  file_ = Handle(
      H5Fcreate(pending_.path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, creating_access(true).get()));
  require(file_.valid());
}

void SerialWriter::require(bool succeeded) const {
  if (!succeeded)
    fail("cannot write {}: the disk is full or failing; free some space or write to another disk",
         target_);
}

SerialWriter::Rows& SerialWriter::create(const std::string& path, Element element, Index rows,
                                         Index width) {
  pending_.reserve(reserved_ += bytes_needed(
                       rows, static_cast<Index>(bytes_of(element)) * std::max<Index>(width, 1)));
  const Hdf5Lock lock;
  Handle dataset = create_dataset(file_.get(), path, element, rows, width);
  require(dataset.valid());
  return datasets_.emplace_back(Rows(*this, std::move(dataset), element, width));
}

void SerialWriter::commit() {
  const Hdf5Lock lock;
  for (Rows& rows : datasets_) {
    rows.flush(true);
    require(write_checksums(rows.dataset_.get(), rows.checksums_) &&
            H5Dclose(rows.dataset_.release()) >= 0);
  }
  require(H5Fclose(file_.release()) >= 0);
  pending_.commit();
}

SerialWriter::Rows::Rows(SerialWriter& writer, Handle dataset, Element element, Index width)
    : writer_(writer),
      dataset_(std::move(dataset)),
      element_(element),
      width_(width),
      row_bytes_(static_cast<Index>(bytes_of(element)) * std::max<Index>(width, 1)) {}

void SerialWriter::Rows::append(const void* rows, Index count) {
  waiting_.append(static_cast<const char*>(rows), count * row_bytes_);
  flush(false);
}

void SerialWriter::Rows::flush(bool all) {
  Index count = std::ssize(waiting_) / row_bytes_;
  if (!all) count -= count % rows_per_piece(row_bytes_);
  if (count == 0) return;
  add_checksums(waiting_.data(), written_, written_ + count, row_bytes_, checksums_);
  const Hdf5Lock lock;
  writer_.require(write_rows(dataset_.get(), element_, written_, count, width_, waiting_.data()));
  written_ += count;
  waiting_.erase(0, count * row_bytes_);
}

}  // namespace blendspace::model
