#include "ui/window/feature_export_menu.h"

#include "core/io/datasets/embedding_file.h"
#include "core/io/datasets/feature_file.h"
#include "core/io/files/qt_text.h"
#include "ui/document/document.h"
#include "ui/widgets/file_dialogs.h"

namespace facefactor {
namespace {

/// Computed features that are not yet written.
struct PendingFeatureFile {
    std::function<void(Monitor&)> write;
    Strings warnings;
};

} // namespace

FeatureExportMenu::FeatureExportMenu(Document& document, QWidget* parent)
    : QMenu(tr("Export the dataset's feat&ures"), parent), document_(document) {
    QAction* features = addAction(tr("By the current &model…"), this, &FeatureExportMenu::exportModelFeatures);
    features->setObjectName("export features");
    addAction(tr("By the face &network…"), this, [this] {
        exportEmbeddings(false);
    })->setObjectName("export embeddings");
    addAction(tr("By the face network, of &all faces in each photo…"), this, [this] { exportEmbeddings(true); });
    const auto updateEnabled = [this, features] {
        // A second export would cancel the first.
        const bool canExport = document_.data().dataset() && !document_.featureJob().isRunning();
        menuAction()->setEnabled(canExport);
        for (QAction* action : actions())
            action->setEnabled(canExport && (action != features || document_.runs().current()));
    };
    connect(&document.data(), &OpenDataset::replaced, this, updateEnabled);
    connect(&document.runs(), &RunStore::currentChanged, this, updateEnabled);
    connect(&document.featureJob(), &Job::runningChanged, this, updateEnabled);
    updateEnabled();
}

QString FeatureExportMenu::askForPath(const QString& suggestedStem) const {
    return askFileToSave(parentWidget(), tr("Export the features"), tr("NumPy files"), ".npz", suggestedStem);
}

template <class Compute>
void FeatureExportMenu::startExport(const QString& path, Compute compute) {
    if (path.isEmpty())
        return;
    document_.featureJob().start(std::move(compute), [this, path](PendingFeatureFile file) {
        document_.getSaveQueue().add(path, std::move(file.write), [this, warnings = std::move(file.warnings)] {
            if (!warnings.empty())
                emit warningsReported(toQString(joinText(warnings, " ")));
        });
    });
}

void FeatureExportMenu::exportModelFeatures() {
    const auto model = document_.runs().current()->model;
    const auto dataset = document_.data().dataset();
    const QString path = askForPath("features");
    startExport(path, [model, dataset, path](Monitor& monitor) {
        const auto features = std::make_shared<const DatasetFeatures>(transformDataset(*model, *dataset, monitor));
        return PendingFeatureFile{[=](Monitor&) { writeFeatures(toPath(path), *dataset, *features); },
                                  features->warnings};
    });
}

void FeatureExportMenu::exportEmbeddings(bool includesOtherFaces) {
    const EmbeddingModel* network = &document_.getNetwork();
    if (!network->isInstalled()) {
        emit networkNeeded();
        return;
    }
    const auto dataset = document_.data().dataset();
    const QString path = askForPath("embeddings");
    startExport(path, [network, dataset, path, includesOtherFaces](Monitor& monitor) {
        const auto embeddings =
            std::make_shared<const DatasetEmbeddings>(embedDataset(*network, dataset, includesOtherFaces, monitor));
        return PendingFeatureFile{[=](Monitor&) { writeEmbeddings(toPath(path), *dataset, embeddings->faces); },
                                  embeddings->warnings};
    });
}

} // namespace facefactor
