#pragma once

#include "core/report/charts/code_chart.h"
#include "ui/jobs/job.h"
#include "ui/widgets/page_stack.h"

namespace facefactor {

class PersonHeatMap;
class ScaledImageView;

/// A model's codes H as a heat map ordered by person, with the basis and the face of the cell under the pointer.
/// Nothing is computed while it is hidden.
class CodesView : public PageStack {
    Q_OBJECT

public:
    CodesView();

    /// A null `model` clears the view.
    void setModel(std::shared_ptr<const Model> model);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void computeCodes();
    void showCell(int row, int column);

    std::shared_ptr<const Model> model_;
    /// Empty until it is computed for `model_`.
    OrderedCodes codes_;
    PersonHeatMap* map_;
    QLabel* description_;
    ScaledImageView* basis_;
    ScaledImageView* face_;
    QLabel* cell_;
    Job job_{this};
};

} // namespace facefactor
