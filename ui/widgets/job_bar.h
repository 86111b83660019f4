#pragma once

#include "ui/jobs/job.h"

#include <QWidget>

namespace facefactor {

/// A job's activity, progress, time left and Cancel button; hidden while the job is idle.
class JobBar : public QWidget {
    Q_OBJECT

public:
    JobBar(Job& job, const QString& title, QWidget* parent = nullptr);

    /// For example "about 2 min left". `fraction` is the progress in [0, 1]. Empty if there is no estimate yet.
    static QString formatRemainingTime(double elapsedSeconds, double fraction);
};

} // namespace facefactor
