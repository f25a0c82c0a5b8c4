#include "predict/rules.hpp"

#include "model/schema.hpp"

namespace blendspace::learned {

namespace schema = model::schema::learned;

Body reversed(const Body& body) {
  Body other = body;
  const std::size_t length = length_of(body);
  for (std::size_t i = 0; i < length; ++i) other[i] = reversed(body[length - 1 - i]);
  return other;
}

Rules::Rules(const model::File& file)
    : path_starts_(file, schema::path_starts),
      bodies_(file, schema::path_bodies),
      records_(file, schema::path_records),
      constant_starts_(file, schema::constant_starts),
      constants_(file, schema::constant_rules),
      analogue_starts_(file, schema::analogue_starts),
      analogues_(file, schema::analogues),
      likenesses_(file, schema::likenesses),
      profiles_(file, schema::profiles) {
  for (Step step = 0; step < profiles_.size(); ++step) {
    if (profiles_[step].opposes != 0) oppositions_.push_back(step);
  }
}

}  // namespace blendspace::learned
