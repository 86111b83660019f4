#include "ui/pages/bases/reconstruction_view.h"

#include "core/data/image_operations.h"
#include "ui/jobs/job.h"
#include "ui/pages/bases/basis_rendering.h"
#include "ui/pages/bases/coefficient_editor.h"
#include "ui/pages/bases/lazy_tile_view.h"
#include "ui/pages/bases/step_player.h"
#include "ui/style/images.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QPushButton>
#include <QScrollBar>

namespace facefactor {
namespace {

QString describeRunFace(const RunFace& face) {
    const QString name = QString::fromStdString(face.name);
    if (face.role == FaceRole::Thumbnail)
        return ReconstructionView::tr("%1, from the model's thumbnail").arg(name);
    return face.role == FaceRole::Test ? ReconstructionView::tr("%1, a test face").arg(name)
                                       : ReconstructionView::tr("%1, a training face").arg(name);
}

QString explainReconstruction(const BasisImages& bases) {
    QStringList sentences{bases.isSigned
                              ? ReconstructionView::tr("The coefficients are a least-squares fit of the basis "
                                                       "pictures to this face, without noise.")
                              : ReconstructionView::tr("The coefficients are a non-negative least-squares fit of "
                                                       "the basis pictures to this face, without noise.")};
    if (bases.offset.size() > 0)
        sentences << ReconstructionView::tr("The parts are added to the mean face.");
    sentences << ReconstructionView::tr("Recognition uses the method's own features, which can differ.");
    return sentences.join(' ');
}

} // namespace

ReconstructionView::ReconstructionView()
    : message_(makeHintLabel()), picker_(new LazyTileView(tr("Face to rebuild"))), title_(makeHeadingLabel()),
      error_(makePlainLabel()), explanation_(makeHintLabel()), original_(new ScaledImageView(tr("Original"))),
      reconstruction_(new ScaledImageView(tr("Reconstruction"))), residual_(new ScaledImageView(tr("Residual"))),
      player_(new StepPlayer(tr("Parts in use"), tr("Add the parts one by one"))),
      coefficientEditor_(new CoefficientEditor), job_(new Job(this)) {
    constexpr QSize faceSize(48, 58);
    constexpr int faceColumns = 3;
    message_->setAlignment(Qt::AlignCenter);
    picker_->setImageSize(faceSize);
    picker_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    picker_->setFixedWidth(faceColumns * picker_->cellSize(faceSize).width() +
                           picker_->verticalScrollBar()->sizeHint().width() + 6);
    workspace_ = makeWorkspace();

    auto* content = new QWidget;
    auto* layout = new QGridLayout(content);
    layout->setHorizontalSpacing(12);
    layout->addWidget(makeHeadingLabel(tr("Pick a face")), 0, 0);
    layout->addWidget(picker_, 1, 0);
    layout->addWidget(title_, 0, 1);
    layout->addWidget(workspace_, 1, 1);
    layout->setColumnStretch(1, 1);
    layout->setRowStretch(1, 1);
    addWidget(message_);
    addWidget(content);

    connect(picker_, &LazyTileView::rowSelected, this, &ReconstructionView::fitFace);
    connect(coefficientEditor_, &CoefficientEditor::coefficientsChanged, this, &ReconstructionView::showReconstruction);
    connect(player_, &StepPlayer::moved, this, [this](int count) {
        coefficientEditor_->setActivePartCount(count);
        showReconstruction();
    });
    connect(job_, &Job::failed, this, [this](const QString& message) {
        title_->setText(message);
        workspace_->hide();
    });
}

QWidget* ReconstructionView::makeWorkspace() {
    residual_->setToolTip(tr("The original minus the reconstruction: red where the original is brighter, blue where "
                             "it is darker. Full colour is half the original's range."));
    auto* images = new QGridLayout;
    int column = 0;
    for (const auto& [image, label] :
         {std::pair(original_, makePlainLabel(tr("Original, preprocessed"))),
          std::pair(reconstruction_, makePlainLabel(tr("Reconstruction"))), std::pair(residual_, error_)}) {
        label->setAlignment(Qt::AlignCenter);
        images->addWidget(image, 0, column);
        images->addWidget(label, 1, column);
        images->setColumnStretch(column++, 1);
    }
    images->setRowStretch(0, 1);

    auto* reset = new QPushButton(tr("Reset"));
    reset->setAccessibleName(tr("Return to the fitted coefficients"));
    reset->setToolTip(reset->accessibleName());
    connect(reset, &QPushButton::clicked, this, &ReconstructionView::showFit);
    auto* controls = makeRowLayout(nullptr, Stretched{player_}, reset);

    auto* workspace = new QWidget;
    auto* layout = makeColumnLayout(workspace, Stretched{images, 3}, controls,
                                    makeHeadingLabel(tr("Weighted bases, strongest first")),
                                    Stretched{coefficientEditor_, 2}, explanation_);
    layout->setContentsMargins({});
    return workspace;
}

void ReconstructionView::setRun(std::shared_ptr<const Run> run) {
    if (run && run == run_)
        return;
    run_ = std::move(run);
    job_->cancel();
    faces_.reset();
    picker_->setTiles({});
    coefficientEditor_->setParts(nullptr, {});
    workspace_->hide();
    if (!run_)
        showMessage(tr("A face can be rebuilt when training ends."));
    else if (run_->model->pipeline.getFitResult().bases.images.size() == 0)
        showMessage(tr("This method has no bases to rebuild a face from. Train one that has, such as nmf or pca."));
    else if (isVisible())
        listFaces();
}

void ReconstructionView::showEvent(QShowEvent* /*event*/) {
    if (run_ && !faces_ && run_->model->pipeline.getFitResult().bases.images.size() > 0)
        listFaces();
}

void ReconstructionView::listFaces() {
    title_->clear();
    setCurrentIndex(1);
    explanation_->setText(explainReconstruction(run_->model->pipeline.getFitResult().bases));
    job_->start([run = run_](Monitor&) { return std::make_shared<const std::vector<RunFace>>(listRunFaces(*run)); },
                [this](const std::shared_ptr<const std::vector<RunFace>>& faces) {
                    faces_ = faces;
                    if (faces->empty()) {
                        showMessage(tr("This model holds no faces to rebuild."));
                        return;
                    }
                    picker_->setTiles({static_cast<int>(faces->size()),
                                       [faces](int row) { return toQImage((*faces)[row].image->toByteImage()); },
                                       [faces](int row) { return QString::fromStdString((*faces)[row].person); },
                                       [faces](int row) { return describeRunFace((*faces)[row]); }});
                    const auto known = std::ranges::find(*faces, selectedName_, &RunFace::name);
                    picker_->setSelectedRow(known == faces->end() ? 0 : static_cast<int>(known - faces->begin()));
                    fitFace(picker_->selectedRow());
                });
}

void ReconstructionView::fitFace(int row) {
    if (row < 0)
        return;
    const RunFace& face = (*faces_)[row];
    selectedName_ = face.name;
    job_->start(
        [model = run_->model, face](Monitor&) {
            return encodeFace(model->pipeline.getFitResult().bases, preprocessRunFace(*model, face));
        },
        [this, title = describeRunFace(face)](BasisEncoding parts) {
            parts_ = std::move(parts);
            title_->setText(title);
            showFit();
        });
}

void ReconstructionView::showFit() {
    coefficientEditor_->setParts(run_->model, parts_);
    player_->reset(static_cast<int>(parts_.order.size()));
    showReconstruction();
    workspace_->show();
}

void ReconstructionView::showReconstruction() {
    const Model& model = *run_->model;
    const Vector sum = reconstructFace(model.pipeline.getFitResult().bases, coefficientEditor_->coefficients(),
                                       std::span(parts_.order).first(player_->step()));
    const Image face = reshapeToImage(parts_.face, model.pipeline.getInputSize());
    const Image reconstruction = reshapeToImage(sum, model.pipeline.getInputSize());
    const float black = std::min(face.minCoeff(), 0.0F);
    const float range = face.maxCoeff() - black;
    original_->setImage(renderScaled(face.array() - black, false, range));
    reconstruction_->setImage(renderScaled(reconstruction.array() - black, false, range));
    residual_->setImage(renderScaled(face - reconstruction, true, range / 2));
    error_->setText(tr("Residual: %1%").arg(100 * computeReconstructionError(parts_.face, sum), 0, 'f', 1));
    player_->setText(tr("%1 of %2 parts").arg(player_->step()).arg(player_->lastStep()));
}

void ReconstructionView::showMessage(const QString& message) {
    message_->setText(message);
    setCurrentWidget(message_);
}

} // namespace facefactor
