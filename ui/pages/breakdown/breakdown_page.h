#pragma once

#include "core/report/charts/run_charts.h"
#include "ui/jobs/job.h"
#include "ui/widgets/page_stack.h"

class QDoubleSpinBox;

namespace facefactor {

class Document;
class GroupErrorsView;

/// The current run's errors for each value of an attribute, and the effect of its test noise.
class BreakdownPage : public PageStack {
    Q_OBJECT

public:
    explicit BreakdownPage(Document& document);

    /// A sentence on whether the confidence intervals of `rows` show an effect of `attribute`.
    static QString describeAttributeEffect(const std::string& attribute, const std::vector<ValueAccuracy>& rows);
    /// A sentence that describes the result of measureTestNoiseEffect(); empty if `rows` is empty.
    static QString describeTestNoiseEffect(const std::vector<ValueAccuracy>& rows);

signals:
    void valueActivated(const std::string& attribute, const std::string& value);

private:
    void refresh();
    void refreshNoiseFinding();

    Document& document_;
    QLabel* noiseFinding_;
    QLabel* hint_;
    QDoubleSpinBox* falseMatchPercent_;
    GroupErrorsView* groups_;
    Job noiseJob_{this};
};

} // namespace facefactor
