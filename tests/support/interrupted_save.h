#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace facefactor::test {

/// `save` writes `file`. It runs repeatedly in a child process, which is killed or hits a full disk at the file's
/// start, middle and end. Returns the first failure: the previous file changed, or a full disk was not reported as an
/// Error or left a file behind. Empty if there is none.
std::string checkInterruptedSaves(const std::filesystem::path& file, const std::function<void()>& save);

} // namespace facefactor::test
