#pragma once

#include <functional>
#include <string>

#include "model/file.hpp"
#include "parallel/arrays.hpp"
#include "pipeline/prepared.hpp"
#include "store/reader.hpp"

/// What a model or a checkpoint holds of its texts, beside the cells. What is loaded here has the
/// order of words only where --keep-text asked for it, whatever the file has.
namespace blendspace::pipeline {

/// Collective. A source's documents as they were written, laid out as model/packed_text.hpp says.
/// `originals` pairs ids with documents, on any ranks and in any order.
void save_kept_text(parallel::ArraySink& sink, std::size_t source, const StringPairs& originals);

/// Collective. An even share of them; none if the source kept none.
StringPairs load_kept_text(parallel::Comm comm, const model::File& stored, std::size_t source);

/// Collective. `phrases` are as ingest/terms.hpp has them.
void save_phrases(parallel::ArraySink& sink, const StringPairs& phrases);

/// Collective. An even share of them, or none if they lack their counts of documents.
StringPairs load_phrases(parallel::Comm comm, const store::Reader& stored);

/// Collective. Fills those two of the tables, ready to be saved again.
void load_given_and_phrases(parallel::Comm comm, const store::Reader& stored,
                            const recipe::Recipe& recipe, const model::Description& description,
                            SideTables& loaded);

/// Collective. As `store::copy_datasets`, for a model.
void copy_without_word_order(const store::Reader& from, parallel::ArraySink& to,
                             const recipe::Recipe& recipe, const model::Description& description,
                             const std::function<bool(const std::string&)>& wanted);

}  // namespace blendspace::pipeline
