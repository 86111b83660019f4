#pragma once

#include <QStringList>

namespace facefactor {

/// The recently used paths from QSettings, newest first.
QStringList recentPaths();
void addRecentPath(const QString& path);
void clearRecentPaths();

} // namespace facefactor
