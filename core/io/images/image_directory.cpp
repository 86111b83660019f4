#include "core/io/images/image_directory.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/files/qt_text.h"

#include <QFileInfo>
#include <QMimeDatabase>

#include <algorithm>

namespace facefactor {
namespace {

QStringList listDirectoryImages(const QString& directory) {
    QStringList images;
    const QMimeDatabase types;
    // QDirIterator silently skips names that are not UTF-8.
    namespace fs = std::filesystem;
    std::error_code failure;
    for (fs::recursive_directory_iterator entry(toPath(directory), fs::directory_options::skip_permission_denied,
                                                failure);
         !failure && entry != end(entry); entry.increment(failure)) {
        throwIfCanceled();
        const bool isHidden = entry->path().filename().native().starts_with('.');
        if (isHidden)
            entry.disable_recursion_pending();
        if (std::error_code ignored; isHidden || !entry->is_regular_file(ignored))
            continue;
        const QString file = fromPath(entry->path());
        const auto isImage = [&](QMimeDatabase::MatchMode mode) {
            return types.mimeTypeForFile(file, mode).name().startsWith("image/");
        };
        if (isImage(QMimeDatabase::MatchExtension) || isImage(QMimeDatabase::MatchContent))
            images << file;
    }
    if (failure)
        throw Error("The folder '" + directory.toStdString() + "' cannot be read: " + failure.message() + ".");
    if (images.isEmpty())
        throw Error("The folder '" + directory.toStdString() + "' holds no images.");
    std::ranges::sort(images,
                      [](const QString& a, const QString& b) { return naturalLess(a.toStdString(), b.toStdString()); });
    return images;
}

} // namespace

QStringList expandImagePaths(const QStringList& paths) {
    QStringList images;
    for (const QString& path : paths)
        images += QFileInfo(path).isDir() ? listDirectoryImages(path) : QStringList{path};
    return images;
}

} // namespace facefactor
