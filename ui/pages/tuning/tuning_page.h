#pragma once

#include "core/experiment/run.h"
#include "ui/jobs/job.h"
#include "ui/widgets/page_stack.h"

class QLineEdit;
class QStandardItemModel;
class QTableView;

namespace facefactor {

class Document;
class ImageGrid;

/// The trials and the selected pipeline of model selection (the method "auto").
class TuningPage : public PageStack {
    Q_OBJECT

public:
    explicit TuningPage(Document& document);

private:
    [[nodiscard]] QString explainEmptyState() const;
    [[nodiscard]] QString explanation() const;
    void refresh();
    void listTrials();

    Document& document_;
    std::shared_ptr<const Run> run_;
    QLabel* heading_;
    QLabel* choice_;
    ImageGrid* images_;
    QLabel* explanation_;
    QLineEdit* options_;
    QStandardItemModel* trials_;
    QTableView* table_;
    Job renderJob_{this};
};

} // namespace facefactor
