#pragma once

#include <string>

/// The path of every dataset in a model. docs/model-file.md describes each. What only a checkpoint
/// holds is named by the method that saves it.
namespace blendspace::model::schema {

inline constexpr const char* singular_values = "/singular_values";
inline constexpr const char* residuals = "/residuals";
inline constexpr const char* convergence = "/convergence";
inline constexpr const char* explained_variance = "/explained_variance";
inline constexpr const char* explained_variance_ratio = "/explained_variance_ratio";
inline constexpr const char* description = "/description";
inline constexpr const char* recipe = "/recipe";
inline constexpr const char* relations = "/relations";

inline constexpr const char* rows = "/rows";
inline constexpr const char* row_labels = "/rows/labels";
inline constexpr const char* row_kinds = "/rows/kind";
inline constexpr const char* row_factors = "/rows/factors";
inline constexpr const char* row_means = "/rows/means";

inline constexpr const char* columns = "/columns";
inline constexpr const char* column_labels = "/columns/labels";
inline constexpr const char* column_kinds = "/columns/kind";
inline constexpr const char* column_factors = "/columns/factors";
inline constexpr const char* column_means = "/columns/means";
inline constexpr const char* column_slots = "/columns/slots";
inline constexpr const char* named_rows = "/columns/named_rows";

/// Each of these is a table of pairs; see `Pairs`.
inline constexpr const char* aliases = "/aliases";
/// Labels with the ids that their sources used. A relation is among them by `relation_key`.
inline constexpr const char* ids = "/ids";
inline std::string relation_key(const std::string& relation) { return "\t" + relation; }
/// The pairs that --same has marked as two things, each with its lesser label first.
inline constexpr const char* distinct = "/distinct";
inline constexpr const char* links = "/links";
inline constexpr const char* non_matches = "/links/non_matches";
/// Concepts with their bags (text/description.hpp), and with their attributes (attribute.hpp).
inline constexpr const char* descriptions = "/descriptions";
inline constexpr const char* attributes = "/attributes";
inline constexpr const char* training_categories = "/categories/training";
inline constexpr const char* phrases = "/topics/phrases";
/// For each phrase, how many documents have it, and how many have all its words.
inline constexpr const char* phrase_documents = "/topics/phrases/documents";

/// What spares a question from reading all of something. Any of it may be missing, so a reader
/// must manage without each.
inline constexpr const char* row_norms = "/index/row_norms";
inline constexpr const char* column_norms = "/index/column_norms";
inline constexpr const char* features = "/index/features";
inline constexpr const char* first_features = "/index/features/starts";
inline constexpr const char* feature_entries = "/index/features/entries";
inline constexpr const char* spellings = "/index/spellings";
inline constexpr const char* spelling_keys = "/index/spellings/keys";
inline constexpr const char* spelling_rows = "/index/spellings/rows";

/// An ann::InvertedFile of the concepts' vectors, for `similar`.
inline constexpr const char* nearest_rows = "/index/nearest";
/// What a slim copy keeps of the neighbour columns.
inline constexpr const char* neighbours = "/index/neighbours";
inline constexpr const char* first_neighbours = "/index/neighbours/starts";
inline constexpr const char* neighbour_rows = "/index/neighbours/rows";
inline constexpr const char* neighbour_values = "/index/neighbours/values";
inline constexpr const char* opposites = "/index/neighbours/opposites";
inline constexpr const char* neighbour_counts = "/index/neighbours/counts";

inline constexpr const char* diagnostics = "/diagnostics";
inline constexpr const char* shares = "/diagnostics/shares";
inline constexpr const char* losses = "/diagnostics/losses";
inline constexpr const char* union_spectrum = "/diagnostics/union_spectrum";

inline constexpr const char* alignment = "/alignment";
inline constexpr const char* rotation = "/alignment/rotation";
inline constexpr const char* rotation_to_first = "/alignment/to_first";
inline constexpr const char* aligned_model_id = "/alignment/model_id";

inline constexpr const char* topic_prior = "/topics/alpha";

inline constexpr const char* categories = "/categories";
inline constexpr const char* category_ids = "/categories/ids";
inline constexpr const char* category_names = "/categories/names";
inline constexpr const char* category_levels = "/categories/levels";
inline constexpr const char* first_parents = "/categories/parent_starts";
inline constexpr const char* parents = "/categories/parents";
inline constexpr const char* trained_categories = "/categories/trained";
inline constexpr const char* term_weights = "/categories/term_weights";
inline constexpr const char* classifier_starts = "/categories/classifier/starts";
inline constexpr const char* classifier_categories = "/categories/classifier/categories";
inline constexpr const char* classifier_weights = "/categories/classifier/weights";
inline constexpr const char* category_limits = "/categories/habits";
inline constexpr const char* category_scales = "/categories/scales";
inline constexpr const char* document_categories = "/categories/index/categories";
inline constexpr const char* document_weights = "/categories/index/weights";

/// Two string tables, sorted by the first.
struct Pairs {
  explicit Pairs(const std::string& group) : keys(group + "/keys"), labels(group + "/labels") {}
  std::string keys;
  std::string labels;
};

/// One term of the blend.
struct BlockPaths {
  explicit BlockPaths(std::size_t number) : group("/blocks/" + std::to_string(number)) {}
  std::string group;
  std::string columns = group + "/columns";
  std::string starts = group + "/starts";
  std::string rows = group + "/rows";
  std::string values = group + "/values";
  std::string column_scales = group + "/column_scales";
  std::string row_scales = group + "/row_scales";
  /// Only where the source both asserts and denies something.
  std::string contradicted_cells = group + "/contradictions/cells";
  std::string contradicted_weights = group + "/contradictions/weights";
};

inline constexpr const char* kept_text = "/text";

/// A source's documents as they were written; see model/packed_text.hpp.
struct TextPaths {
  explicit TextPaths(std::size_t source) : group(kept_text + ("/" + std::to_string(source))) {}
  std::string group;
  std::string ids = group + "/ids";
  std::string offsets = group + "/offsets";
  std::string blocks = group + "/blocks";
  std::string block_offsets = group + "/block_offsets";
};

/// A source's records as they were given, laid out as a small model.
inline std::string given(std::size_t source) { return "/given/" + std::to_string(source); }
/// Within that group: whether its texts have their words in order.
inline constexpr const char* word_order_mark = "/has_word_order";

/// In each file of a checkpoint: all that shapes the result.
inline constexpr const char* checkpoint_identity = "/identity";

/// Every assertion, as an edge from each of its two concepts.
namespace graph {

inline constexpr const char* group = "/graph";
inline constexpr const char* first_runs = "/graph/first_runs";
inline constexpr const char* slots = "/graph/slots";
inline constexpr const char* first_edges = "/graph/first_edges";
inline constexpr const char* ends = "/graph/ends";
inline constexpr const char* weights = "/graph/weights";
inline constexpr const char* strengths = "/graph/strengths";
inline constexpr const char* sources = "/graph/sources";
inline constexpr const char* degrees = "/graph/degrees";
inline constexpr const char* source_shares = "/graph/source_shares";

}  // namespace graph

/// What `learn` adds. docs/learning.md describes each.
namespace learned {

inline constexpr const char* group = "/learned";

inline constexpr const char* concepts = "/learned/concepts";
inline constexpr const char* relation_embeddings = "/learned/operators";
/// An ann::InvertedFile of the concepts' embeddings, where there are many.
inline constexpr const char* nearest = "/learned/nearest";
inline constexpr const char* denials = "/learned/denials";
inline constexpr const char* doubts = "/learned/doubts";
inline constexpr const char* doubted_triples = "/learned/doubts/triples";
inline constexpr const char* doubt_penalties = "/learned/doubts/penalties";
inline constexpr const char* loops = "/learned/loops";
inline constexpr const char* calibration = "/learned/calibration";
inline constexpr const char* confidence = "/learned/confidence";

inline constexpr const char* path_starts = "/learned/paths/starts";
inline constexpr const char* path_bodies = "/learned/paths/bodies";
inline constexpr const char* path_records = "/learned/paths/records";
inline constexpr const char* constant_starts = "/learned/constants/starts";
inline constexpr const char* constant_rules = "/learned/constants/rules";
inline constexpr const char* analogue_starts = "/learned/analogues/starts";
inline constexpr const char* analogues = "/learned/analogues/concepts";
inline constexpr const char* likenesses = "/learned/analogues/likenesses";
inline constexpr const char* profiles = "/learned/profiles";

/// What predict::Texts and predict::Attributes read.
inline constexpr const char* terms = "/learned/texts/terms";
inline constexpr const char* term_words = "/learned/texts/words";
inline constexpr const char* term_rarities = "/learned/texts/rarities";
inline constexpr const char* term_counts = "/learned/texts/counts";
inline constexpr const char* term_starts = "/learned/texts/starts";
inline constexpr const char* concept_terms = "/learned/texts/entries";
inline constexpr const char* term_holder_starts = "/learned/texts/holder_starts";
inline constexpr const char* term_holders = "/learned/texts/holders";
inline constexpr const char* text_analogue_starts = "/learned/texts/analogue_starts";
inline constexpr const char* text_analogues = "/learned/texts/analogues";
inline constexpr const char* attribute_names = "/learned/attributes/names";
inline constexpr const char* attribute_starts = "/learned/attributes/starts";
inline constexpr const char* attribute_values = "/learned/attributes/values";
inline constexpr const char* ordered_attributes = "/learned/attributes/ordered";
inline constexpr const char* comparison_starts = "/learned/attributes/comparison_starts";
inline constexpr const char* comparisons = "/learned/attributes/comparisons";

/// Each has the datasets below.
inline constexpr const char* full_ranker = "/learned/rankers/all";
inline constexpr const char* graph_ranker = "/learned/rankers/graph";
inline constexpr const char* ranker_inputs = "/inputs";
inline constexpr const char* ranker_scales = "/scales";
inline constexpr const char* ranker_weights = "/weights";

/// How it did on what was held out.
inline constexpr const char* relation_quality = "/learned/quality/relations";
inline constexpr const char* reliability = "/learned/quality/reliability";

/// What only an update needs.
inline constexpr const char* concept_squares = "/learned/training/concept_squares";
inline constexpr const char* relation_squares = "/learned/training/operator_squares";
inline constexpr const char* channel_names = "/learned/training/sources";

}  // namespace learned
}  // namespace blendspace::model::schema
