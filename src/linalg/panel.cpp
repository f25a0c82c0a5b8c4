#include "linalg/panel.hpp"

#include "core/panel_kernels.hpp"

namespace blendspace::linalg {
namespace {

template <class T>
std::vector<const T*> addresses_of(const PanelList<T>& panels) {
  std::vector<const T*> addresses;
  for (const Panel<T>* panel : panels) addresses.push_back(panel->data());
  return addresses;
}

}  // namespace

template <class T>
Dense inner_products(parallel::Comm comm, const PanelList<T>& left, const Panel<T>& right) {
  Dense tiles = Dense::Zero(lanes, std::ssize(left) * lanes);
  simd::add_inner_products<T>(addresses_of(left), right.data(), right.size() / lanes, tiles.data());
  sum_in_place(comm, tiles);
  Dense products(tiles.cols(), lanes);
  for (Index first = 0; first < tiles.cols(); first += lanes)
    products.middleRows(first, lanes) = tiles.middleCols(first, lanes);
  return products;
}

template <class T>
void combine(const PanelList<T>& inputs, const Dense& mixing, std::span<Panel<T>> outputs,
             bool add) {
  if (outputs.empty()) return;
  Buffer<T> tiles(outputs.size() * inputs.size() * lanes * lanes, T{0});
  for (Index j = 0; j < mixing.cols(); ++j) {
    for (Index i = 0; i < mixing.rows(); ++i) {
      tiles[(j / lanes * inputs.size() * lanes + i) * lanes + j % lanes] =
          static_cast<T>(mixing(i, j));
    }
  }
  std::vector<T*> targets;
  for (Panel<T>& output : outputs) targets.push_back(output.data());
  simd::mix_panels<T>(addresses_of(inputs), tiles.data(), targets, outputs[0].size() / lanes, add);
}

template Dense inner_products(parallel::Comm, const PanelList<float>&, const Panel<float>&);
template Dense inner_products(parallel::Comm, const PanelList<double>&, const Panel<double>&);
template void combine(const PanelList<float>&, const Dense&, std::span<Panel<float>>, bool);
template void combine(const PanelList<double>&, const Dense&, std::span<Panel<double>>, bool);

}  // namespace blendspace::linalg
