#pragma once

#include "ui/pages/stage/stage_window.h"

#include <QPointer>

class QAction;

namespace facefactor {

class Document;
class PageSwitcher;

/// Owns the actions that open the stage, of which there is at most one.
class StageLauncher : public QObject {
    Q_OBJECT

public:
    StageLauncher(PageSwitcher& pages, Document& document);

    /// Shows the current run's model with the photo of the recognition page.
    [[nodiscard]] QAction* stageAction() const { return stageAction_; }
    [[nodiscard]] QAction* rebuildAction() const { return rebuildAction_; }

private:
    StageWindow& openStage(StageMode mode);
    void presentCurrentRun();
    void startRebuilding();

    PageSwitcher& pages_;
    Document& document_;
    QAction* stageAction_;
    QAction* rebuildAction_;
    QPointer<StageWindow> stage_;
};

} // namespace facefactor
