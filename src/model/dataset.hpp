#pragma once

#include <string>
#include <vector>

#include "core/element.hpp"
#include "core/index.hpp"
#include "model/checksums.hpp"
#include "model/hdf5.hpp"
#include "model/older/chunks.hpp"

namespace blendspace::model {

/// The open file that datasets come from.
struct Origin {
  [[noreturn]] void fail_damaged(const std::string& part) const;
  /// Its size and the time of its last change now, under whatever name.
  struct State {
    Index bytes = -1;
    Index changed_at = 0;
  };
  State state() const;

  std::string path;
  Handle file;
  int descriptor = -1;
  /// When it was opened.
  Index bytes = 0;
};

/// One array of a file, which gives out only rows that have passed their checksums. Any thread may
/// call any member, and each throws Damaged for rows that do not pass, or do not exist.
class Dataset {
 public:
  Dataset(const Origin& origin, std::string its_path);

  Index row_bytes() const { return width * static_cast<Index>(bytes_of(element)); }
  /// Copies rows, as numbers of any type.
  void read(Element wanted, Index first, Index count, void* out) const;
  /// Checks rows without keeping them.
  void verify() const;
  /// Where the file has the rows just as memory would, or -1.
  Index offset_as(Element wanted) const;
  /// For whole pieces, which lie at `bytes`.
  void check(Index first, Index end, const char* bytes) const;
  const Origin& origin() const { return origin_; }
  [[noreturn]] void fail_damaged() const { origin_.fail_damaged(path); }

  std::string path;
  Index rows = 0;
  /// 1 for a flat array.
  Index width = 1;
  bool is_flat = true;
  Element element = Element::uint8;
  /// The rows that are checked together, and so are best read together.
  Index piece_rows = 1;

 private:
  friend older::Chunks;
  void read_unchecked(Index first, Index count, void* out) const;
  /// In place, from the stored type.
  void convert(Element wanted, Index count, void* numbers) const;

  const Origin& origin_;
  Handle handle_;
  /// -1 unless it is contiguous.
  Index offset_ = -1;
  std::vector<Checksum> checksums_;
  /// Stands in where there are no checksums.
  older::Chunks chunks_{*this};
};

}  // namespace blendspace::model
