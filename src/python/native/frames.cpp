#include <pybind11/stl.h>

#include "input/table.hpp"
#include "python/native/calls.hpp"

namespace blendspace::python {
namespace {

struct HeldFrame {
  std::shared_ptr<const input::Frame> frame;
};

/// Numbers are read where they lie. Any other array has strings.
template <class T, class... Others>
input::FrameColumn column_of(const py::array& array) {
  if (py::isinstance<py::array_t<T, py::array::c_style>>(array))
    return std::span(static_cast<const T*>(array.data()), array.size());
  if constexpr (sizeof...(Others) > 0) return column_of<Others...>(array);
  StringTable texts;
  for (const py::handle text : array) {
    // What is not Unicode stays so, and the readers name its row.
    const auto bytes = py::reinterpret_steal<py::bytes>(
        PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogatepass"));
    if (!bytes) throw py::error_already_set();
    texts.push_back(std::string_view(bytes));
  }
  return texts;
}

input::Frame frame_of(const std::vector<py::array>& arrays) {
  input::Frame frame;
  for (const py::array& array : arrays)
    frame.columns.push_back(column_of<bool, std::int64_t, std::uint64_t, float, double>(array));
  return frame;
}

py::list texts_of(const input::Frame& frame, Index count) {
  py::list rows;
  for (const std::vector<std::string>& row : frame.texts(count)) {
    py::list texts;
    for (const std::string& text : row)
      texts.append(py::reinterpret_steal<py::str>(
          PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape")));
    rows.append(texts);
  }
  return rows;
}

}  // namespace

void bind_frames(py::module_& module) {
  using input::Frame;
  py::class_<HeldFrame>(module, "HeldFrame").def("path", [](const HeldFrame& held) {
    return held.frame->path();
  });
  py::class_<Frame>(module, "Frame")
      .def(py::init(&frame_of), py::keep_alive<1, 2>())
      .def_readwrite("in_parts", &Frame::in_parts)
      .def_readwrite("headings", &Frame::headings)
      .def_readwrite("name", &Frame::name)
      .def_readwrite("format", &Frame::format)
      .def_readwrite("is_kept", &Frame::is_kept)
      .def_readwrite("rank", &Frame::rank)
      .def_readwrite("first_row", &Frame::first_row)
      .def_readwrite("total_rows", &Frame::total_rows)
      .def_readwrite("hash", &Frame::hash)
      .def_readwrite("head", &Frame::head)
      .def("head_rows", &Frame::head_rows)
      .def("texts", texts_of)
      .def("hash_of_rows", &Frame::hash_of_rows, py::call_guard<py::gil_scoped_release>())
      .def(
          "hold", [](Frame& frame) { return HeldFrame{hold(std::move(frame))}; },
          py::keep_alive<0, 1>());
  module.def("named_columns", [](const std::vector<std::string>& headings, bool has_relation) {
    using namespace input;
    if (has_relation) return columns_named(triple_schema(), headings);
    for (const Schema* schema : {&edge_schema(), &rating_schema(), &plain_cell_schema()}) {
      if (auto columns = columns_named(*schema, headings)) return columns;
    }
    return std::optional<std::vector<std::size_t>>();
  });
}

}  // namespace blendspace::python
