#pragma once

#include <QWidget>

namespace facefactor {

/// Each dialog starts in the directory of the last selected or opened file, and returns an empty string on cancel.
QString askDirectoryToOpen(QWidget* parent, const QString& title);
QString askFileToOpen(QWidget* parent, const QString& title, const QString& filter);
QString askDatasetFileToOpen(QWidget* parent, const QString& title);
/// `extension` includes the leading dot. `kind` is the name of the file filter.
QString askFileToSave(QWidget* parent, const QString& title, const QString& kind, const QString& extension,
                      const QString& suggestedStem);

/// Offers CSV (the default), LaTeX and Markdown, which exportTable() writes.
QString askTableToSave(QWidget* parent, const QString& suggestedStem);

} // namespace facefactor
