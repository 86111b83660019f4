#pragma once

#include <QFile>
#include <QString>

#include <filesystem>
#include <string_view>

namespace facefactor {

/// All text in core is UTF-8.
inline QString toQString(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline std::filesystem::path toPath(const QString& text) {
    return QFile::encodeName(text).toStdString();
}

inline QString fromPath(const std::filesystem::path& path) {
    return QFile::decodeName(path.c_str());
}

/// Completes "The file ...". Qt corrupts a name that is not UTF-8, so such a file appears to be missing.
inline std::string describeMissingFile(const std::filesystem::path& path) {
    return path.native().contains("\uFFFD") ? "has a name that is not UTF-8 text. Rename it." : "does not exist.";
}

} // namespace facefactor
