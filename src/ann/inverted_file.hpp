#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/best.hpp"
#include "model/mapped.hpp"

/// Approximate nearest neighbours, from an inverted file (Jégou et al. 2011). The vectors are
/// clustered into *parts*, and each part into *cells*. A cell lists its vectors in 8-bit codes.
namespace blendspace::ann {

/// Whether a scan of so many vectors would be slow. Smaller tables get no index, and stay exact.
inline bool is_worth_indexing(Index rows, Index width) {
  constexpr Index most_scanned_numbers = Index{1} << 24;
  return rows * width > most_scanned_numbers;
}

/// One vector of a cell. It is about `length` times the direction of its code.
struct Entry {
  std::uint32_t item;
  float inverse_code_length;
  float length;
};

/// How the members of a part or a cell lie.
struct Extent {
  /// Their usual distance from the centroid, in which the far ones count more.
  float radius;
  float mean_length;
};

/// Of the parts or of the cells. `starts` says where each one's cells or entries begin.
struct LevelPaths {
  explicit LevelPaths(const std::string& group)
      : centroids(group + "/centroids"), extents(group + "/extents"), starts(group + "/starts") {}
  std::string centroids;
  std::string extents;
  std::string starts;
};

struct IndexPaths {
  explicit IndexPaths(const std::string& group)
      : parts(group + "/parts"),
        cells(group + "/cells"),
        entries(group + "/entries"),
        codes(group + "/codes") {}
  LevelPaths parts;
  LevelPaths cells;
  std::string entries;
  std::string codes;
};

struct Lookup {
  /// Of the index's width.
  std::span<const float> query;
  Index wanted;
  /// About how many vectors it is compared with. Recall and time both grow with this.
  Index compared;
  std::function<bool(std::uint32_t item)> allows;
  /// Whether the vectors' lengths are ignored.
  bool is_by_cosine = false;
};

/// Reads only the cells that a search looks at. Immutable, so any thread may ask.
class InvertedFile {
 public:
  InvertedFile(const model::File& file, const std::string& group);

  /// That of the vectors, filled up with zeros to whole lanes.
  std::size_t width() const { return width_; }
  /// The items whose products with the query are highest, best first, with those products as the
  /// codes give them. Fewer than are wanted if the likeliest cells have too few that are allowed.
  std::vector<Scored> search(const Lookup& lookup) const;

 private:
  struct Level {
    Level(const model::File& file, const LevelPaths& paths);
    /// Appends those from `first` to `end`, with how high a product each may be hoped to hold.
    void assess(const Lookup& lookup, Index first, Index end, std::vector<Scored>& hopes) const;
    std::pair<Index, Index> members(Index cluster) const;

    model::Mapped<float> centroids;
    model::Mapped<Extent, float> extents;
    model::Mapped<std::uint64_t> starts;
  };

  std::vector<Scored> likely_cells(const Lookup& lookup) const;
  void scan(const Lookup& lookup, Index first, Index end, Best& best) const;

  IndexPaths paths_;
  std::size_t width_;
  Level parts_;
  Level cells_;
  model::Mapped<Entry, std::uint32_t> entries_;
  model::Mapped<std::int8_t, std::uint8_t> codes_;
};

}  // namespace blendspace::ann
