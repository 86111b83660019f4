#pragma once

#include <QIODevice>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace facefactor {

/// The bytes of each member, by name.
using ZipMembers = std::map<std::string, std::string>;

/// Writes an uncompressed ZIP that begins with the member `first`. The caller must check `device` for write errors.
void writeZip(QIODevice& device, const ZipMembers& members, const std::string& first);

/// The members whose name satisfies `isRequested`; nullopt if the file has no central directory. Throws an Error if a
/// member does not match its checksum.
std::optional<ZipMembers> readZip(const std::filesystem::path& path,
                                  const std::function<bool(const std::string&)>& isRequested);

/// Whether these bytes begin like a ZIP whose first member is `name`.
bool beginsWithZipMember(std::string_view bytes, std::string_view name);

} // namespace facefactor
