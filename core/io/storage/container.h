#pragma once

#include "core/io/storage/zip.h"

#include <QJsonObject>

namespace facefactor {

/// A file type that is a ZIP of a JSON manifest and .npy arrays.
struct ContainerType {
    /// For messages and the format name, such as "model".
    const char* noun;
    const char* extension;
    /// Increment it whenever an older release would misread the file.
    int version;
    /// Completes "made by ...".
    const char* producer;
    /// Completes "Copy it again, or ...".
    const char* remedy;
};

/// Atomic. `encode` returns the manifest and adds the arrays.
void writeContainer(const ContainerType& type, const std::filesystem::path& path,
                    const std::function<QJsonObject(ZipMembers&)>& encode);

/// Checks the content, not the extension. May be false for a corrupt container.
bool isContainer(const ContainerType& type, const std::filesystem::path& path);

/// Throws an Error that says whether the file is missing, of another type, from a newer release or corrupt. An Error
/// from `decode` is reported as corruption.
void readContainer(const ContainerType& type, const std::filesystem::path& path,
                   const std::function<void(const QJsonObject&, const ZipMembers&)>& decode);

} // namespace facefactor
