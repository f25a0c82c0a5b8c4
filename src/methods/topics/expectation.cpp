#include "methods/topics/expectation.hpp"

#include "core/fast_math.hpp"
#include "core/random.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace blendspace::methods {
namespace {

/// Products of two weights stay normal numbers, which are far quicker than subnormal ones.
constexpr float weight_floor = 1e-15F;
constexpr float least_count = 1e-12F;

/// Smaller counts add less than rounding to the bound.
constexpr float negligible = 1e-7F;

/// out[t] = f(counts[t] + prior[t]) × scale[t], where f is exp ψ or a power.
inline void weigh(const Weighting& how, const float* counts, const float* prior, const float* scale,
                  std::size_t topics, float* out) {
  const auto fill = [&](auto f) {
    for (std::size_t t = 0; t < topics; ++t) {
      const float weight = f(counts[t] + prior[t]) * scale[t];
      out[t] = weight < weight_floor ? weight_floor : weight;
    }
  };
  if (how.alpha != nullptr) return fill([](float x) { return simd::exp_digamma(x); });
  if (how.temper == 1) return fill([](float x) { return x; });
  fill([power = how.temper](float x) { return simd::exp(power * simd::log(x)); });
}

float inverse_weight(const Weighting& how, double total) {
  return static_cast<float>(how.alpha != nullptr
                                ? std::exp(-digamma(total))
                                : std::pow(std::max<double>(total, least_count), -how.temper));
}

}  // namespace

Expectation::Expectation(linalg::ColumnMatrix counts, std::size_t topic_count, std::uint64_t seed)
    : matrix(std::move(counts)),
      topics(topic_count),
      stride(simd::padded(topics)),
      halo_(matrix.comm, matrix.rows, matrix.touched_rows) {
  matrix.comm.agree([&] {
    words.assign(matrix.rows.size() * stride, 0.0F);
    documents.assign(matrix.columns.size() * stride, 0.0F);
  });
  for (Index w = 0; w < matrix.rows.size(); ++w) {
    Random random(mix(seed, matrix.rows.begin() + w));
    for (std::size_t t = 0; t < topics; ++t)
      words[w * stride + t] = static_cast<float>(0.01 - std::log(1 - random.uniform()));
  }
  for (Index d = 0; d < matrix.columns.size(); ++d) {
    lengths_.push_back(std::accumulate(matrix.values.data() + matrix.starts[d],
                                       matrix.values.data() + matrix.starts[d + 1], 0.0));
    std::fill_n(&documents[d * stride], topics,
                static_cast<float>(lengths_[d] / static_cast<double>(topics)));
  }
  tokens = matrix.comm.sum(std::accumulate(lengths_.begin(), lengths_.end(), 0.0));
  add_up();
}

void Expectation::add_up() {
  totals.assign(topics, 0.0);
  simd::dispatch([&](auto /*width*/) {
    for (std::size_t at = 0; at < words.size(); at += stride) {
      for (std::size_t t = 0; t < topics; ++t) totals[t] += words[at + t];
    }
  });
  matrix.comm.reduce_in_place(totals);
}

Buffer<float> Expectation::word_weights(const Weighting& how) const {
  const std::vector<float> prior(
      topics, how.beta != nullptr ? static_cast<float>(how.beta->values[0]) : least_count);
  std::vector<float> scale(topics);
  for (std::size_t t = 0; t < topics; ++t)
    scale[t] = inverse_weight(how, totals[t] + (how.beta != nullptr ? how.beta->sum() : 0));
  Buffer<float> weights(words.size());
  simd::dispatch([&](auto /*width*/) {
    for (std::size_t at = 0; at < words.size(); at += stride) {
      weigh(how, &words[at], prior.data(), scale.data(), topics, &weights[at]);
      std::fill_n(weights.data() + at + topics, stride - topics, 0.0F);
    }
  });
  return weights;
}

/// With no rounds it only measures. The last round adds to `word_sums` what a word's weights are
/// multiplied by to give its expected counts.
double Expectation::visit_documents(const Weighting& how, int rounds, const Buffer<float>& weights,
                                    Buffer<float>& word_sums) {
  std::vector<float> prior(topics, least_count);
  if (how.alpha != nullptr) prior.assign(how.alpha->values.begin(), how.alpha->values.end());
  const double prior_sum = how.alpha != nullptr ? how.alpha->sum() : 0;
  std::vector<float> scale(topics);
  Buffer<float> own(stride, 0.0F);
  Buffer<float> document_sums(stride);
  double logarithms = 0;
  simd::dispatch([&](auto width) {
    for (std::size_t d = 0; d < lengths_.size(); ++d) {
      std::ranges::fill(scale, inverse_weight(how, lengths_[d] + prior_sum));
      for (int round = 0; round < std::max(1, rounds) && lengths_[d] > 0; ++round) {
        weigh(how, &documents[d * stride], prior.data(), scale.data(), topics, own.data());
        std::ranges::fill(document_sums, 0.0F);
        for (std::size_t i = matrix.starts[d]; i < matrix.starts[d + 1]; ++i) {
          const std::size_t at = matrix.cell_rows[i] * stride;
          const float sum = simd::dot(width, &weights[at], own.data(), stride);
          const float ratio = static_cast<float>(matrix.values[i]) / sum;
          if (round == 0) logarithms += matrix.values[i] * simd::log(sum);
          simd::add_scaled(width, ratio, &weights[at], document_sums.data(), stride);
          if (round + 1 == rounds)
            simd::add_scaled(width, ratio, own.data(), &word_sums[at], stride);
        }
        for (std::size_t t = 0; t < stride && rounds > 0; ++t)
          documents[d * stride + t] = own[t] * document_sums[t];
      }
    }
  });
  return matrix.comm.sum(logarithms);
}

double Expectation::measure(const Weighting& how) {
  Buffer<float> none;
  return visit_documents(how, 0, halo_.fetch(word_weights(how).data(), stride), none);
}

double Expectation::step(const Weighting& how, int rounds) {
  const Buffer<float> owned = word_weights(how);
  std::ranges::fill(words, 0.0F);
  double logarithms = 0;
  if (matrix.comm.size() == 1 && std::ssize(matrix.touched_rows) == matrix.rows.total()) {
    logarithms = visit_documents(how, rounds, owned, words);
  } else {
    Buffer<float> word_sums(matrix.touched_rows.size() * stride, 0.0F);
    logarithms = visit_documents(how, rounds, halo_.fetch(owned.data(), stride), word_sums);
    halo_.reduce(word_sums.data(), words.data(), stride);
  }
  for (std::size_t i = 0; i < words.size(); ++i) words[i] *= owned[i];
  add_up();
  return logarithms;
}

double Expectation::expected_logarithms(const Prior& alpha, const Prior& beta) const {
  double sum = 0;
  for (const auto& side : {std::pair(&alpha, document_counts()), std::pair(&beta, word_counts())}) {
    side.second.for_each_count(
        [&](std::size_t c, double n) { sum += n * digamma(n + side.first->values[c]); });
    side.second.for_each_total(
        [&, whole = side.first->sum()](double n) { sum -= n * digamma(n + whole); });
  }
  return matrix.comm.sum(sum);
}

CountTable Expectation::document_counts() const {
  return {[this](const auto& visit) {
            for (std::size_t i = 0; i < documents.size(); ++i) {
              if (documents[i] > negligible) visit(i % stride, documents[i]);
            }
          },
          [this](const auto& visit) {
            for (const double length : lengths_) visit(length);
          }};
}

CountTable Expectation::word_counts() const {
  return {[this](const auto& visit) {
            for (const float count : words) {
              if (count > negligible) visit(0, count);
            }
          },
          [this](const auto& visit) {
            for (const double total : totals) visit(matrix.comm.is_root() ? total : 0);
          }};
}

void Expectation::save(parallel::ArraySink& sink) const {
  sink.write("/topics/words", words, static_cast<Index>(stride));
  sink.write("/topics/documents", documents, static_cast<Index>(stride));
}

void Expectation::load(const parallel::ArraySource& saved) {
  matrix.comm.agree([&] {
    words = saved.read<float>("/topics/words", matrix.rows.begin(), matrix.rows.size());
    documents =
        saved.read<float>("/topics/documents", matrix.columns.begin(), matrix.columns.size());
  });
  add_up();
}

}  // namespace blendspace::methods
