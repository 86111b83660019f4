#pragma once

#include <QWidget>

class QListWidget;

namespace facefactor {

class Document;
struct ExperimentDataset;

/// Editor for the datasets on which an experiment runs besides the open one.
class DatasetListForm : public QWidget {
    Q_OBJECT

public:
    explicit DatasetListForm(Document& document);

private:
    void addDataset(ExperimentDataset entry);
    void addPath(const QString& path);
    void showDatasets();

    Document& document_;
    QListWidget* list_;
};

} // namespace facefactor
