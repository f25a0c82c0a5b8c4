#pragma once

#include "model/file.hpp"
#include "parallel/arrays.hpp"

namespace blendspace::store {

/// A model or a checkpoint, of which each rank reads its own ranges. Local.
class Reader : public parallel::ArraySource {
 public:
  explicit Reader(const std::string& path) : file_(path) {}

  const model::File& file() const { return file_; }

  bool has(const std::string& path) const override { return file_.has(path); }
  Index rows(const std::string& path) const override { return file_.rows(path); }
  Index width(const std::string& path) const override { return file_.width(path); }
  void read_into(const std::string& path, Element element, Index first, Index count,
                 void* out) const override {
    file_.dataset(path).read(element, first, count, out);
  }

 private:
  model::File file_;
};

}  // namespace blendspace::store
