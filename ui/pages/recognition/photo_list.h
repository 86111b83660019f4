#pragma once

#include "core/biometrics/face_identifier.h"
#include "core/io/images/file_identification.h"
#include "ui/jobs/job.h"

#include <QTableView>

namespace facefactor {

class PhotoListModel;

/// A table of image files and their identification results, filled in batches. It is hidden for fewer than two files.
class PhotoList : public QTableView {
    Q_OBJECT

public:
    explicit PhotoList(QWidget* parent = nullptr);

    void setFiles(const QStringList& files);
    /// Identifies every file again. `model` may be null.
    void setRecognitionModel(std::shared_ptr<const Model> model);
    void setTargetFpir(double rate);
    [[nodiscard]] const QStringList& files() const;
    /// The results for a prefix of files(); empty for fewer than two files.
    [[nodiscard]] const std::vector<IdentifiedFile>& results() const;

signals:
    void resultsChanged();
    void fileSelected(const QString& file);

private:
    void identifyBatch(int first);

    PhotoListModel* rows_;
    Job job_{this};
};

} // namespace facefactor
