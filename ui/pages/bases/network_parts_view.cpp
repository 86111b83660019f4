#include "ui/pages/bases/network_parts_view.h"

#include "core/io/files/qt_text.h"
#include "core/report/figures/run_figures.h"
#include "core/report/inspection/run_faces.h"
#include "ui/pages/bases/lazy_tile_view.h"
#include "ui/plots/figure_provider.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>
#include <QLabel>

namespace facefactor {

NetworkPartsView::NetworkPartsView()
    : part_(new QComboBox), faces_(new LazyTileView(tr("Parts that the network sees"))), status_(makeHintLabel()) {
    part_->setObjectName("network part");
    part_->setAccessibleName(tr("Part to show"));
    part_->addItem(tr("All parts"));
    for (int part = 0; part < FeatureMapParts::partCount; ++part) {
        QPixmap swatch(12, 12);
        swatch.fill(QColor(seriesColors.at(part)));
        part_->addItem(swatch, tr("Part %1").arg(part + 1));
    }
    faces_->setImageSize({112, 112});
    makeColumnLayout(this, makeRowLayout(nullptr, part_, Stretched{status_}), Stretched{faces_});

    connect(part_, &QComboBox::currentIndexChanged, this, &NetworkPartsView::showParts);
    connect(&job_, &Job::failed, status_, &QLabel::setText);
    new FigureProvider(faces_, [this]() -> FigureProvider::Factory {
        return [model = model_] { return model ? makePartSheet(*model, factorizeFeatureMaps(*model)) : ImageSheet{}; };
    });
}

void NetworkPartsView::setModel(std::shared_ptr<const Model> model) {
    if (model == model_)
        return;
    model_ = std::move(model);
    job_.cancel();
    parts_.reset();
    showParts();
    if (isVisible())
        findParts();
}

void NetworkPartsView::showEvent(QShowEvent* /*event*/) {
    findParts();
}

void NetworkPartsView::findParts() {
    if (!model_ || parts_)
        return;
    status_->setText(tr("NMF of the network's feature maps. One colour is one pattern of responses, wherever it "
                        "occurs; nobody told it what an eye is."));
    job_.start(
        [model = model_](Monitor&) { return std::make_shared<const FeatureMapParts>(factorizeFeatureMaps(*model)); },
        [this](std::shared_ptr<const FeatureMapParts> parts) {
            parts_ = std::move(parts);
            showParts();
        });
}

void NetworkPartsView::showParts() {
    const auto getPersonName = [model = model_, parts = parts_](int face) {
        return toQString(getGalleryPersonName(*model, parts->images[face]));
    };
    faces_->setTiles({parts_ ? static_cast<int>(parts_->images.size()) : 0,
                      [model = model_, parts = parts_, part = part_->currentIndex() - 1](int face) {
                          return renderPartOverlay(*model, *parts, face, part);
                      },
                      getPersonName, getPersonName});
}

} // namespace facefactor
