#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace blendspace::testing {

/// The folder of real data: BLENDSPACE_DATA, or ../shared/data beside the project. May not exist.
std::filesystem::path data_folder();

/// The project's top folder.
std::filesystem::path project_root();

void write_file(const std::filesystem::path& path, std::string_view bytes);
std::string read_file(const std::filesystem::path& path);

/// A new temporary folder, removed with its content at the end of the scope.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace blendspace::testing
