#include "ui/pages/dataset/preview_tab.h"

#include "core/io/files/qt_text.h"
#include "ui/pages/dataset/face_tile.h"
#include "ui/pages/dataset/noise_preview.h"
#include "ui/plots/figure_provider.h"
#include "ui/style/face_pixmap.h"
#include "ui/style/images.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QGridLayout>

namespace facefactor {

PreviewTab::PreviewTab(const DatasetViewModel& viewModel)
    : viewModel_(viewModel), stageLayout_(new QGridLayout), errorLabel_(makePlainLabel()) {
    errorLabel_->setObjectName("previewProblem");
    stageLayout_->setAlignment(Qt::AlignLeft);
    stageLayout_->setHorizontalSpacing(14);
    constexpr int noisesPerRow = 4;
    auto* noises = new QGridLayout;
    noises->setAlignment(Qt::AlignLeft);
    noises->setSpacing(14);
    for (int index = 0; const CorruptionType& kind : getCorruptionTypes()) {
        noises->addWidget(new NoisePreview(viewModel, kind), index / noisesPerRow, index % noisesPerRow);
        ++index;
    }

    auto* content = new QWidget;
    auto* layout =
        makeColumnLayout(content, makeHeadingLabel(tr("Preprocessing, step by step")), stageLayout_, errorLabel_);
    layout->addSpacing(8);
    layout->addWidget(makeHeadingLabel(tr("Noise and occlusion")));
    layout->addLayout(noises);
    layout->addWidget(
        makeHintLabel(tr("Above, the noisy image; below, what the method would get. A run takes its noise "
                         "from its own settings, not from these levels.")));
    layout->addStretch(1);
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    content->setAutoFillBackground(false);
    viewport()->setAutoFillBackground(false);
    setAccessibleName(tr("Preprocessing steps"));
    new FigureProvider(this, [this] {
        ImageSheet sheet;
        for (const PreprocessingStage& stage : viewModel_.preview().stages)
            sheet.blocks.push_back({stage.step.empty() ? tr("Original") : toQString(parseStep(stage.step).kind->title),
                                    {makeNormalizedImage(stage.image)}});
        return FigureProvider::makeConstantFactory(sheet);
    });
    connect(&viewModel, &DatasetViewModel::previewChanged, this, &PreviewTab::showStages);
}

void PreviewTab::showStages() {
    constexpr std::size_t tilesPerRow = 5;
    const SamplePreview& preview = viewModel_.preview();
    std::size_t usedTileCount = 0;
    const auto addTile = [&](const Image& image, const QString& title) {
        if (usedTileCount == stageTiles_.size()) {
            stageTiles_.push_back(new FaceTile({124, 112}));
            stageTiles_.back()->setObjectName("stageTile");
            stageLayout_->addWidget(stageTiles_.back(), static_cast<int>(usedTileCount / tilesPerRow),
                                    static_cast<int>(usedTileCount % tilesPerRow));
        }
        FaceTile* tile = stageTiles_[usedTileCount++];
        tile->setFace(image, title + '\n' + formatImageSize(getImageSize(image)));
        tile->setToolTip(
            tr("Values from %L1 to %L2").arg(image.minCoeff(), 0, 'g', 3).arg(image.maxCoeff(), 0, 'g', 3));
        tile->show();
    };
    if (preview.original.size() > 0)
        addTile(preview.original, tr("As loaded"));
    for (const PreprocessingStage& stage : preview.stages) {
        if (!stage.step.empty())
            addTile(stage.image, toQString(parseStep(stage.step).kind->title));
        else if (getImageSize(stage.image) != getImageSize(preview.original))
            addTile(stage.image, tr("Working size"));
    }
    for (std::size_t i = usedTileCount; i < stageTiles_.size(); ++i)
        stageTiles_[i]->hide();

    if (viewModel_.selection().empty())
        errorLabel_->setText(tr("Select an image under Explore."));
    else if (preview.preprocessor && preview.preprocessor->getSteps().empty())
        errorLabel_->setText(tr("There are no steps. Add some in the preprocessing settings."));
    else
        errorLabel_->setText(preview.errorMessage);
    errorLabel_->setHidden(errorLabel_->text().isEmpty());
}

} // namespace facefactor
