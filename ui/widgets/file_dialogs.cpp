#include "ui/widgets/file_dialogs.h"

#include "ui/document/recent_paths.h"

#include <QFileDialog>

namespace facefactor {
namespace {

QString& getLastSelectedDirectory() {
    static QString directory;
    return directory;
}

QString getStartDirectory() {
    const QStringList paths = recentPaths();
    return !getLastSelectedDirectory().isEmpty() || paths.empty() ? getLastSelectedDirectory()
                                                                  : QFileInfo(paths.front()).path();
}

QString recordSelectedPath(const QString& path) {
    if (!path.isEmpty())
        getLastSelectedDirectory() = QFileInfo(path).path();
    return path;
}

} // namespace

QString askDirectoryToOpen(QWidget* parent, const QString& title) {
    return recordSelectedPath(QFileDialog::getExistingDirectory(parent, title, getStartDirectory()));
}

QString askFileToOpen(QWidget* parent, const QString& title, const QString& filter) {
    return recordSelectedPath(QFileDialog::getOpenFileName(parent, title, getStartDirectory(), filter));
}

QString askDatasetFileToOpen(QWidget* parent, const QString& title) {
    return askFileToOpen(
        parent, title,
        QObject::tr("Datasets (*.zip *.tar *.tgz *.gz *.bz2 *.xz *.Z *.csv *.tsv *.txt *.mat *.npy *.npz);;"
                    "All files (*)"));
}

QString askFileToSave(QWidget* parent, const QString& title, const QString& kind, const QString& extension,
                      const QString& suggestedStem) {
    // With a default suffix, the overwrite confirmation checks the file name that is actually written.
    QFileDialog dialog(parent, title, getStartDirectory(), kind + " (*" + extension + ")");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(extension);
    dialog.selectFile(suggestedStem + extension);
    return dialog.exec() == QDialog::Accepted ? recordSelectedPath(dialog.selectedFiles().value(0)) : QString();
}

QString askTableToSave(QWidget* parent, const QString& suggestedStem) {
    QFileDialog dialog(parent, QObject::tr("Export the table"), getStartDirectory(),
                       "CSV (*.csv);;LaTeX (*.tex);;Markdown (*.md)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("csv");
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                     [&](const QString& filter) { dialog.setDefaultSuffix(filter.section('.', -1).chopped(1)); });
    dialog.selectFile(suggestedStem + ".csv");
    return dialog.exec() == QDialog::Accepted ? recordSelectedPath(dialog.selectedFiles().value(0)) : QString();
}

} // namespace facefactor
