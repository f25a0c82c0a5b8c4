#pragma once

/// The datasets of a learned model. docs/learning.md describes each.
namespace blendspace::learned::schema {

inline constexpr const char* group = "/learned";

inline constexpr const char* concepts = "/learned/concepts";
inline constexpr const char* operators = "/learned/operators";
inline constexpr const char* denials = "/learned/denials";
inline constexpr const char* loops = "/learned/loops";
inline constexpr const char* calibration = "/learned/calibration";

inline constexpr const char* graph = "/learned/graph";
inline constexpr const char* first_runs = "/learned/graph/first_runs";
inline constexpr const char* steps = "/learned/graph/steps";
inline constexpr const char* first_edges = "/learned/graph/first_edges";
inline constexpr const char* ends = "/learned/graph/ends";
inline constexpr const char* strengths = "/learned/graph/strengths";
inline constexpr const char* edge_sources = "/learned/graph/sources";
inline constexpr const char* degrees = "/learned/graph/degrees";
inline constexpr const char* source_shares = "/learned/graph/source_shares";

inline constexpr const char* path_starts = "/learned/paths/starts";
inline constexpr const char* path_bodies = "/learned/paths/bodies";
inline constexpr const char* path_records = "/learned/paths/records";
inline constexpr const char* constant_starts = "/learned/constants/starts";
inline constexpr const char* constant_rules = "/learned/constants/rules";
inline constexpr const char* analogue_starts = "/learned/analogues/starts";
inline constexpr const char* analogues = "/learned/analogues/concepts";
inline constexpr const char* likenesses = "/learned/analogues/likenesses";
inline constexpr const char* profiles = "/learned/profiles";

/// Each has the datasets below.
inline constexpr const char* full_ranker = "/learned/rankers/all";
inline constexpr const char* graph_ranker = "/learned/rankers/graph";
inline constexpr const char* ranker_inputs = "/inputs";
inline constexpr const char* ranker_scales = "/scales";
inline constexpr const char* ranker_weights = "/weights";

/// What only an update needs.
inline constexpr const char* concept_squares = "/learned/training/concept_squares";
inline constexpr const char* operator_squares = "/learned/training/operator_squares";
inline constexpr const char* channel_names = "/learned/training/sources";

}  // namespace blendspace::learned::schema
