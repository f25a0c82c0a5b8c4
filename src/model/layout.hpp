#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/index.hpp"

/// The codes in the model file. schema.hpp has the names of its datasets.
namespace blendspace::model {

inline constexpr const char* format_name = "blendspace";
inline constexpr int format_version = 3;

/// The low byte of /rows/kind and /columns/kind. The high byte is 1 + the source's position where
/// labels are kept apart, and otherwise 0.
enum class Kind : std::uint8_t { concept_label, column, document, category, neighbour, feature };

constexpr Kind kind_in(std::uint16_t code) { return static_cast<Kind>(code & 0xFF); }
/// -1 where labels are not kept apart.
constexpr int source_in(std::uint16_t code) { return (code >> 8) - 1; }

/// Which slot of a feature is open: `_ IsA animal` has its start open.
enum class Side : std::uint8_t { start, end };

/// A relation with one side open, which is the one code for a relation in the matrix, the graph and
/// the rules. The lowest values stand for the kinds of column that have no relation. Columns are
/// sorted by the bytes of the label they name, and then by slot.
using Slot = std::uint32_t;

constexpr Slot slot_of(Kind kind) { return static_cast<Slot>(kind); }
inline constexpr Slot first_feature_slot = 6;
/// `relation` is a position in /relations, which is sorted by bytes. The two features that one
/// assertion fills differ in the lowest bit.
constexpr Slot feature_slot(std::uint32_t relation, Side open) {
  return first_feature_slot + 2 * relation + static_cast<Slot>(open);
}
constexpr std::size_t slot_count(std::size_t relations) {
  return first_feature_slot + 2 * relations;
}
constexpr bool is_feature(Slot slot) { return slot >= first_feature_slot; }
constexpr std::uint32_t relation_of(Slot slot) { return (slot - first_feature_slot) / 2; }
constexpr Side open_side(Slot slot) { return static_cast<Side>(slot % 2); }
/// The same relation with its other side open: `dog IsA _` for `_ IsA animal`. An assertion fills
/// one cell under each.
constexpr Slot mirror(Slot slot) { return slot ^ 1U; }
constexpr Kind kind_of(Slot slot) {
  return is_feature(slot) ? Kind::feature : static_cast<Kind>(slot);
}

/// A label as people write it: a feature as `_ IsA animal`. It is stored as its three slots joined
/// by tabs, the open one empty. A neighbour column has no relation either.
inline std::string readable(std::string label) {
  if (label.starts_with("\t\t")) return "_ _ " + label.substr(2);
  if (label.starts_with('\t')) label.insert(0, "_");
  if (label.ends_with('\t')) label += '_';
  for (char& c : label) c = c == '\t' ? ' ' : c;
  return label;
}

/// The label that a row or column label is, or names.
inline std::string_view named_part(std::string_view label) {
  return label.starts_with('\t') ? label.substr(label.rfind('\t') + 1)
                                 : label.substr(0, label.find('\t'));
}

/// A concept counts as represented if its row of U has at least this norm.
inline constexpr double representation_floor = 1e-4;

/// A row of /index/features/entries.
struct Feature {
  /// Its column, counted after the rows.
  Index item;
  /// The concept that it names.
  Index named;
  /// In all sources together, or the largest number that fits.
  std::uint32_t cells;
  Slot slot;
};

}  // namespace blendspace::model
