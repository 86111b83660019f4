#pragma once

#include "core/experiment/run.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace facefactor {

class RunStore;

/// The finished runs, with the current run's settings, differences from the previous run, and warnings.
class RunList : public QWidget {
    Q_OBJECT

public:
    explicit RunList(RunStore& runs);

signals:
    void restoreRequested(const facefactor::PipelineConfig& pipeline, const facefactor::Protocol& protocol);

private:
    void showDetails();

    const RunStore& runs_;
    QLabel* difference_;
    QLabel* settings_;
    QLabel* notes_;
    QPushButton* restore_;
};

} // namespace facefactor
