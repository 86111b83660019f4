#include "ui/document/recent_paths.h"

#include <QSettings>

namespace facefactor {
namespace {

constexpr const char* recentsKey = "recents";
constexpr int maxRecentPathCount = 8;

} // namespace

QStringList recentPaths() {
    return QSettings().value(recentsKey).toStringList();
}

void addRecentPath(const QString& path) {
    QStringList paths = recentPaths();
    paths.removeAll(path);
    paths.prepend(path);
    QSettings().setValue(recentsKey, paths.mid(0, maxRecentPathCount));
}

void clearRecentPaths() {
    QSettings().remove(recentsKey);
}

} // namespace facefactor
