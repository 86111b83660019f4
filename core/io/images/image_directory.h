#pragma once

#include <QStringList>

namespace facefactor {

/// Replaces each directory in `paths` by the images below it, in natural order and without hidden files. Throws an
/// Error for a directory without images.
QStringList expandImagePaths(const QStringList& paths);

} // namespace facefactor
