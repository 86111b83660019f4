#pragma once

#include <QMenu>

namespace facefactor {

class Document;

/// Saves the features or the embeddings of the open dataset as a .npz file, like the commands `transform` and `embed`.
class FeatureExportMenu : public QMenu {
    Q_OBJECT

public:
    FeatureExportMenu(Document& document, QWidget* parent);

signals:
    /// The selected embedding model is not installed.
    void networkNeeded();
    /// A file was written, but for example without the images that show no face.
    void warningsReported(const QString& message);

private:
    void exportModelFeatures();
    void exportEmbeddings(bool includesOtherFaces);
    /// Computes in the document's feature job; `compute` returns the function that writes `path`, and any warnings.
    template <class Compute>
    void startExport(const QString& path, Compute compute);
    [[nodiscard]] QString askForPath(const QString& suggestedStem) const;

    Document& document_;
};

} // namespace facefactor
