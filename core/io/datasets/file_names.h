#pragma once

#include <QString>

#include <optional>
#include <string>
#include <string_view>

namespace facefactor {

/// Returns valid UTF-8 unchanged. Other encodings are percent-encoded, so that distinct names stay distinct.
std::string escapeFileName(std::string_view bytes);

/// Applies Unicode NFC and collapses whitespace.
std::string normalizePersonName(const QString& name);

/// The part after the last slash.
std::string_view getFileName(std::string_view path);

/// The reason to skip a file or directory regardless of its content, if any. `path` is relative to the dataset's root.
std::optional<std::string> findIgnoreReason(std::string_view path);

} // namespace facefactor
