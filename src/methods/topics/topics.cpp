#include "methods/topics/topics.hpp"

#include <array>

#include "model/schema.hpp"

namespace blendspace::methods {

void save_history(parallel::ArraySink& sink, const TopicFit& fit, Index iteration) {
  sink.write_once("/topics/iteration", std::array{iteration});
  sink.write_once(model::schema::topic_prior, fit.alpha.values);
  sink.write_once("/topics/beta", fit.beta.values);
  sink.write_once("/topics/convergence", fit.convergence);
}

Index load_history(const parallel::ArraySource& saved, TopicFit& fit) {
  const auto numbers = [&](const char* path) {
    const Buffer<double> values = saved.read<double>(path);
    return std::vector(values.begin(), values.end());
  };
  fit.alpha.values = numbers(model::schema::topic_prior);
  fit.beta.values = numbers("/topics/beta");
  fit.convergence = numbers("/topics/convergence");
  return saved.read<Index>("/topics/iteration").at(0);
}

}  // namespace blendspace::methods
