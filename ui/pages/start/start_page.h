#pragma once

#include "ui/jobs/job.h"

#include <QWidget>

class QAction;
class QLabel;
class QListWidget;

namespace facefactor {

/// What the window shows while nothing is open.
class StartPage : public QWidget {
    Q_OBJECT

public:
    /// The first three actions become cards, with the StartIllustrations in their order and the status tip as the
    /// description. The others become buttons.
    explicit StartPage(const QList<QAction*>& startActions, QWidget* parent = nullptr);

    void setRecents(const QStringList& paths);

signals:
    void recentPathActivated(const QString& path);

private:
    QLabel* noRecents_;
    QListWidget* recents_;
    Job illustrationJob_{this};
};

} // namespace facefactor
