#pragma once

#include "core/data/dataset.h"
#include "core/report/charts/verification_charts.h"
#include "ui/jobs/job.h"

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QLabel;

namespace facefactor {

class CurvePlot;
class SaveQueue;
class TextTableModel;

/// Errors for each value of an attribute, or of two crossed: a bar chart, a table, and which differences are
/// significant. It computes only while it is visible.
class GroupErrorsView : public QWidget {
    Q_OBJECT

public:
    /// Runs in a worker thread. `attribute` is empty until the user selects one; the source then chooses. The table
    /// shows the first method.
    using Source = std::function<std::vector<PlottedGroups>(const std::string& attribute)>;

    /// `name` starts the object names of the controls, and is the suggested name of the exported table.
    GroupErrorsView(const QString& name, SaveQueue& saves);

    /// The attributes of `dataset` are offered; none if it is null. An empty `source` clears the view.
    void setSource(std::shared_ptr<const Dataset> dataset, Source source);
    /// Appends `control` to the row of controls.
    void addControl(QWidget* control);

signals:
    /// A row was activated. Not emitted for crossed attributes.
    void valueActivated(const std::string& attribute, const std::string& value);
    void attributeShown(const std::string& attribute, bool isCrossed);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void listAttributes(const Strings& names);
    void showGroups(std::vector<PlottedGroups> methods);
    void showChart();

    std::shared_ptr<const Dataset> dataset_;
    Source source_;
    bool isStale_ = false;
    /// The user's selections; each is empty if there is none.
    std::string selectedAttribute_;
    std::string crossedAttribute_;
    std::vector<PlottedGroups> methods_;
    QComboBox* metric_;
    QComboBox* attribute_;
    QComboBox* secondAttribute_;
    QWidget* attributeControls_;
    QBoxLayout* controls_;
    QLabel* finding_;
    TextTableModel* table_;
    CurvePlot* plot_;
    Job job_{this};
};

} // namespace facefactor
