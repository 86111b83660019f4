#include "ui/pages/dataset/cleaning_menu.h"

#include "core/io/files/qt_text.h"
#include "core/report/tables/dataset_list.h"
#include "ui/document/document.h"
#include "ui/pages/dataset/crop_dialog.h"
#include "ui/widgets/file_dialogs.h"

namespace facefactor {

CleaningMenu::CleaningMenu(Document& document, QWidget* parent) : QMenu(parent), document_(document) {
    QAction* duplicates = addAction(tr("&Keep one of each duplicate group"), this, &CleaningMenu::excludeDuplicates);
    QAction* crop = addAction(tr("&Crop all images…"), this, &CleaningMenu::askForCrop);
    QAction* removeCrop = addAction(tr("&Remove the crop"), this, [this] { setCrop(std::nullopt); });
    addSeparator();
    QAction* list = addAction(tr("&Export as a list…"), this, &CleaningMenu::exportList);
    duplicates->setObjectName("exclude duplicates");
    duplicates->setStatusTip(tr("Excludes all but the largest image of each group; Undo brings them back"));
    crop->setObjectName("crop images");
    removeCrop->setObjectName("remove crop");
    list->setObjectName("export list");
    list->setStatusTip(
        tr("A CSV file of the included images, with their people and attributes, that opens as a dataset"));
    const auto updateActions = [=, this] {
        const auto& dataset = document_.data().dataset();
        duplicates->setEnabled(dataset != nullptr);
        crop->setEnabled(dataset && !dataset->hasFeatureVectors);
        list->setEnabled(dataset && !dataset->hasFeatureVectors);
        removeCrop->setEnabled(document_.data().source().source.options.crop.has_value());
    };
    connect(&document.data(), &OpenDataset::changed, this, updateActions);
    connect(this, &QMenu::aboutToShow, this, [this, duplicates] {
        const auto& dataset = document_.data().dataset();
        duplicates->setEnabled(dataset && !findRedundantDuplicates(*dataset).samples.empty());
    });
    updateActions();
}

void CleaningMenu::excludeDuplicates() {
    const RedundantSamples redundant = findRedundantDuplicates(*document_.data().dataset());
    document_.data().edit(redundant.samples, {.isExcluded = true}, tr("exclude duplicates"));
    if (!redundant.conflictingSamples.empty())
        emit conflictsFound(redundant.conflictingSamples);
}

void CleaningMenu::askForCrop() {
    auto* dialog = new CropDialog(*document_.data().dataset(), parentWidget());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(&document_.data(), &OpenDataset::replaced, dialog, &QDialog::reject);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        // The dialog shows the images as they are cropped now.
        const auto current = document_.data().source().source.options.crop.transform(parseCropRegion);
        if (dialog->region() != CropRegion{})
            setCrop(toText(composeCrops(current.value_or(CropRegion{}), dialog->region())));
    });
    dialog->open();
}

void CleaningMenu::setCrop(const std::optional<std::string>& crop) {
    ReadOptions options = document_.data().source().source.options;
    options.crop = crop;
    // The old working size has the old aspect ratio.
    options.workingSize.reset();
    document_.data().reload(options);
}

void CleaningMenu::exportList() {
    const auto dataset = document_.data().dataset();
    const OpenedDataset opened = document_.data().source();
    const QString path = askFileToSave(parentWidget(), tr("Export the cleaned dataset"), "CSV", ".csv", "cleaned");
    document_.getSaveQueue().add(
        path, [=](Monitor&) { exportDatasetList(toPath(path), *dataset, opened.source, *opened.loaded); });
}

} // namespace facefactor
