#include "core/output_file.hpp"

#include <unistd.h>

#include <cerrno>

#include "core/error.hpp"

namespace blendspace {

bool is_stream(const std::filesystem::path& path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  return is_fifo(status) || is_character_file(status) || descriptor_named(path);
}

OutputFile::OutputFile(const std::filesystem::path& target) : target_(target) {
  if (const std::optional<int> descriptor = descriptor_named(target)) {
    // Opening the name again would start at the beginning of a file that the shell appends to.
    file_.reset(fdopen(dup(*descriptor), "w"));
  } else {
    file_.reset(
        std::fopen((is_stream(target) ? target : pending_.emplace(target).path()).c_str(), "w"));
  }
  if (!file_) fail_to_write(target, errno);
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
    fail_to_write(target_, errno);
}

void OutputFile::close() {
  if (file_ && std::fclose(file_.release()) != 0) fail_to_write(target_, errno);
}

void OutputFile::commit() {
  close();
  if (pending_) pending_->commit();
}

void write_whole_file(const std::filesystem::path& target, std::string_view bytes) {
  OutputFile file(target);
  file.write(bytes);
  file.commit();
}

void refuse_to_replace(const std::string& output, std::span<const std::string> inputs) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(output, ignored)) return;
  for (const std::string& input : inputs) {
    if (std::filesystem::equivalent(input, output, ignored))
      fail<UsageError>("writing {} would replace an input, {}; choose another name with -o", output,
                       input);
  }
}

}  // namespace blendspace
