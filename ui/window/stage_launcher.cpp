#include "ui/window/stage_launcher.h"

#include "ui/document/document.h"
#include "ui/pages/recognition/identification_view.h"
#include "ui/pages/recognition/recognition_page.h"
#include "ui/widgets/message_bar.h"
#include "ui/window/download_dialog.h"
#include "ui/window/page_switcher.h"

#include <QAction>

namespace facefactor {

StageLauncher::StageLauncher(PageSwitcher& pages, Document& document)
    : QObject(&pages), pages_(pages), document_(document), stageAction_(new QAction(tr("Show on the sta&ge"), this)),
      rebuildAction_(new QAction(tr("Rebuild my &face"), this)) {
    stageAction_->setObjectName("stage");
    stageAction_->setShortcut(Qt::Key_F5);
    stageAction_->setToolTip(tr("Each step from the photo to the decision, full screen and in large type (F5)"));
    rebuildAction_->setObjectName("rebuild my face");
    rebuildAction_->setStatusTip(tr("Watch your photo being put together from the parts of other faces."));
    connect(stageAction_, &QAction::triggered, this, &StageLauncher::presentCurrentRun);
    connect(rebuildAction_, &QAction::triggered, this, &StageLauncher::startRebuilding);
    const auto updateEnabled = [this] {
        const auto run = document_.runs().current();
        stageAction_->setEnabled(run && !run->model->gallery.getPeople().empty() &&
                                 run->model->pipeline.canTransform());
    };
    connect(&document.runs(), &RunStore::currentChanged, this, updateEnabled);
    updateEnabled();
}

StageWindow& StageLauncher::openStage(StageMode mode) {
    if (stage_)
        stage_->close();
    // Releases the camera, which only one feed can hold.
    pages_.recognitionPage().stopCamera();
    stage_ = new StageWindow(mode, document_.getSaveQueue(), pages_.window());
    stage_->setAttribute(Qt::WA_DeleteOnClose);
    // The main window's message bar is behind the stage.
    connect(&document_, &Document::saveFailed, stage_->findChild<ErrorLabel*>(), &ErrorLabel::setError);
    stage_->setGeometry(pages_.window()->geometry());
    stage_->showFullScreen();
    return *stage_;
}

void StageLauncher::presentCurrentRun() {
    const auto& view = *pages_.recognitionPage().findChild<IdentificationView*>();
    StageWindow& stage = openStage(StageMode::Identification);
    stage.setModel(document_.runs().current()->model, {.falseAcceptRate = view.targetFpir()});
    if (const std::optional<Probe>& probe = view.probe())
        stage.setSource({probe->read, probe->isLive ? std::nullopt : view.selectedBox()});
}

void StageLauncher::startRebuilding() {
    StageWindow* stage = &openStage(StageMode::Reconstruction);
    stage->startRebuildTraining(makeOrlDownload());
    connect(stage, &StageWindow::realFacesRequested, this, [stage] {
        auto* dialog = new DownloadDialog(makeOrlDownload(), stage);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog, &QDialog::accepted, stage, [stage] { stage->startRebuildTraining(makeOrlDownload()); });
        dialog->open();
    });
}

} // namespace facefactor
