#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "blendspace/questions.hpp"
#include "model/serial_writer.hpp"
#include "query/session.hpp"

/// Files for other tools. Each gets its name only when it is whole.
namespace blendspace::exports {

enum class FileFormat { word2vec, tsv, npy, mtx, model };
enum class Scale { sigma, none, unit };
inline constexpr const char* format_names = "word2vec|tsv|npy|mtx|model";
inline constexpr const char* scale_names = "sigma|none|unit";

struct VectorChoice {
  model::Kind kind;
  Scale scale;
  int source;
  /// Whether to turn the vectors onto the axes of the model that this one was aligned to.
  bool aligned = false;
  /// In place of all of the kind, if not null.
  const std::vector<std::string>* labels = nullptr;
};

Vectors chosen_vectors(query::Session& session, const VectorChoice& choice);

/// The files beside `path` that a format puts its labels in.
std::vector<std::string> label_files(FileFormat format, const std::string& path);

/// Unless labels are given, word2vec leaves out what is not represented, since its readers divide
/// by the length.
void write_vectors(query::Session& session, const VectorChoice& choice, FileFormat format,
                   const std::string& path);

/// The weighted matrix that was factored, in Matrix Market's format.
void write_matrix(const model::StoredModel& model, const std::string& path);

/// A model without cells, whose row factor is contiguous and aligned to a page.
void write_slim(const query::Session& session, const std::string& path);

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
