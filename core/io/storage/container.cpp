#include "core/io/storage/container.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"

#include <QFileInfo>
#include <QJsonDocument>

#include <format>

namespace facefactor {
namespace {

constexpr const char* manifestName = "manifest.json";

QString getFormatName(const ContainerType& type) {
    return QString("facefactor-") + type.noun;
}

[[noreturn]] void throwContainerError(const std::filesystem::path& path, std::string_view problem) {
    throw Error(std::format("'{}' {}", fromPath(path).toStdString(), problem));
}

/// Reports any Error from `read` as file corruption.
template <typename Read>
auto readOrReportCorruption(const ContainerType& type, const std::filesystem::path& path, Read read) {
    try {
        return read();
    } catch (const Error& error) {
        std::string_view reason = error.what();
        reason.remove_suffix(reason.ends_with('.') ? 1 : 0);
        throwContainerError(path, std::format("is damaged: {}. Copy it again, or {}.", reason, type.remedy));
    }
}

/// Also true for a truncated file.
bool hasContainerSignature(const ContainerType& type, const std::filesystem::path& path) {
    constexpr int headBytes = 64;
    QFile file(fromPath(path));
    if (!file.exists())
        throwContainerError(path, describeMissingFile(path));
    if (!QFileInfo(file).isFile())
        throwContainerError(
            path, std::format("is not a FaceFactor {0}: a {0} is one file, made by {1}.", type.noun, type.producer));
    if (!file.open(QIODevice::ReadOnly))
        throwContainerError(path, std::format("cannot be read: {}.", file.errorString().toStdString()));
    if (file.size() == 0)
        throwContainerError(path, std::format("is empty, and so not a FaceFactor {}.", type.noun));
    return beginsWithZipMember(file.read(headBytes).toStdString(), manifestName);
}

QJsonObject readManifest(const ContainerType& type, const std::filesystem::path& path) {
    const bool hasSignature = hasContainerSignature(type, path);
    const auto isManifest = [](const std::string& name) { return name == manifestName; };
    auto members = readOrReportCorruption(type, path, [&] { return readZip(path, isManifest); });
    if (!members && hasSignature)
        throwContainerError(
            path, std::format("is cut off or damaged: its end is missing. Copy it again, or {}.", type.remedy));
    QJsonObject manifest;
    if (members)
        manifest = QJsonDocument::fromJson(QByteArray::fromStdString((*members)[manifestName])).object();
    if (manifest.value("format") != getFormatName(type))
        throwContainerError(path, std::format("is not a FaceFactor {}. Choose a {} file made by {}.", type.noun,
                                              type.extension, type.producer));
    return manifest;
}

} // namespace

void writeContainer(const ContainerType& type, const std::filesystem::path& path,
                    const std::function<QJsonObject(ZipMembers&)>& encode) {
    ZipMembers members;
    QJsonObject manifest;
    try {
        manifest = encode(members);
    } catch (const Error& error) {
        throwContainerError(path, std::format("was not written: {}.", error.what()));
    }
    manifest.insert("format", getFormatName(type));
    manifest.insert("version", type.version);
    manifest.insert("written_by", getVersion());
    members[manifestName] = QJsonDocument(manifest).toJson(QJsonDocument::Compact).toStdString();
    writeAtomically(path, [&](QIODevice& file) { writeZip(file, members, manifestName); }, FileContent::Faces);
}

bool isContainer(const ContainerType& type, const std::filesystem::path& path) {
    try {
        return hasContainerSignature(type, path) && !readManifest(type, path).isEmpty();
    } catch (const Error&) {
        return false;
    }
}

void readContainer(const ContainerType& type, const std::filesystem::path& path,
                   const std::function<void(const QJsonObject&, const ZipMembers&)>& decode) {
    const QJsonObject manifest = readManifest(type, path);
    registerFaceSource(path);
    if (manifest.value("version").toDouble() > type.version)
        throwContainerError(path,
                            std::format("is from a newer version of FaceFactor: it has format {}, and release {} reads "
                                        "up to format {}. Update FaceFactor to open it.",
                                        toText(manifest.value("version").toDouble()), getVersion(), type.version));
    readOrReportCorruption(type, path, [&] {
        if (manifest.value("version").toInt() < 1)
            throw Error("it states no format version");
        const auto isArray = [](const std::string& name) { return name.ends_with(".npy"); };
        decode(manifest, readZip(path, isArray).value_or(ZipMembers{}));
    });
}

} // namespace facefactor
