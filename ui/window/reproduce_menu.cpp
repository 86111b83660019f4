#include "ui/window/reproduce_menu.h"

#include "core/io/experiments/recipes.h"
#include "core/io/files/qt_text.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/window/download_dialog.h"

#include <QMessageBox>
#include <QPushButton>

namespace facefactor {

ReproduceMenu::ReproduceMenu(std::function<QString()> getOpenDatasetName, QWidget* parent)
    : QMenu(tr("Re&produce"), parent), getOpenDatasetName_(std::move(getOpenDatasetName)) {
    // Populated on first show, so that parsing the recipes does not delay startup.
    const auto fill = [this] {
        QString lastPaper;
        for (const Recipe& recipe : getRecipes()) {
            if (const QString previewArea = toQString(recipe.id).section('-', 0, 0);
                std::exchange(lastPaper, previewArea) != previewArea)
                addSeparator();
            addAction(toQString(recipe.file.experiment.title).replace('&', "&&"), this, [this, &recipe] {
                askForData(recipe.file);
            })->setObjectName(toQString(recipe.id));
        }
    };
    connect(this, &QMenu::aboutToShow, this, fill, Qt::SingleShotConnection);
}

void ReproduceMenu::askForData(ExperimentFile file) {
    const QString hint = toQString(file.datasetHint);
    const QString openName = getOpenDatasetName_();
    QString text = tr("%1\n\nWhere is your copy of the data?\n%2").arg(toQString(file.experiment.title), hint);
    if (!openName.isEmpty())
        text += tr("\n\nOpen now: %1.").arg(openName);
    QMessageBox box(QMessageBox::NoIcon, tr("Reproduce"), text, QMessageBox::Cancel, parentWidget());
    box.setTextFormat(Qt::PlainText);
    const auto addButtonIf = [&](bool isOffered, const QString& title) {
        return isOffered ? box.addButton(title, QMessageBox::ActionRole) : nullptr;
    };
    const QPushButton* useOpen = addButtonIf(!openName.isEmpty(), tr("Use the open dataset"));
    const QPushButton* directory = addButtonIf(true, tr("A folder…"));
    const QPushButton* single = addButtonIf(true, tr("A file…"));
    const QPushButton* download = addButtonIf(hint.startsWith("ORL"), tr("Get ORL…"));
    box.exec();
    const QAbstractButton* clicked = box.clickedButton();
    if (clicked == nullptr)
        return;
    QString path;
    if (clicked == directory)
        path = askDirectoryToOpen(parentWidget(), tr("Open a dataset"));
    else if (clicked == single)
        path = askDatasetFileToOpen(parentWidget(), tr("Open a dataset"));
    else if (clicked == download)
        path = fromPath(findOrDownloadOrl(parentWidget()).value_or(std::filesystem::path()));
    if (!path.isEmpty())
        file.dataset = DatasetSource{toPath(path)};
    if (file.dataset || clicked == useOpen)
        emit recipeSelected(file);
}

} // namespace facefactor
