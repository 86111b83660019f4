#include "ui/pages/bases/imputation_view.h"

#include "core/io/files/qt_text.h"
#include "core/report/figures/imputation_figures.h"
#include "core/report/tables/survey_tables.h"
#include "ui/pages/bases/lazy_tile_view.h"
#include "ui/plots/figure_provider.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/table_export_button.h"

#include <QPainter>
#include <QPushButton>

namespace facefactor {
namespace {

constexpr int imputedFaceWidth = 92;
constexpr int imputedFaceGap = 2;

QSize computeImputationTileSize(ImageSize size, int faceCount) {
    return {faceCount * (imputedFaceWidth + imputedFaceGap) - imputedFaceGap,
            std::clamp(imputedFaceWidth * size.height / size.width, imputedFaceWidth / 4, 2 * imputedFaceWidth)};
}

QImage renderImputationTile(const Imputation& imputation, Index column, int faceCount) {
    QImage tile(computeImputationTileSize(imputation.imageSize, faceCount), QImage::Format_ARGB32_Premultiplied);
    tile.fill(Qt::transparent);
    QPainter painter(&tile);
    const std::array versions{&imputation.given, &imputation.filled, &imputation.clean};
    for (int i = 0; i < faceCount; ++i)
        painter.drawImage(QRect(i * (imputedFaceWidth + imputedFaceGap), 0, imputedFaceWidth, tile.height()),
                          renderImputedImage(imputation, *versions.at(i), column));
    painter.end();
    return tile;
}

} // namespace

ImputationView::ImputationView(SaveQueue& saves)
    : summary_(makePlainLabel()),
      export_(makeTableExportButton(tr("Export table…"), "missing-pixels", saves,
                                    [this] {
                                        return [run = run_, shown = imputations_] {
                                            return makeImputationTable(*run->dataset, *shown);
                                        };
                                    })),
      faces_(new LazyTileView(tr("Filled-in faces"))) {
    summary_->setObjectName("imputation summary");
    makeColumnLayout(this, makeRowLayout(nullptr, Stretched{summary_}, export_), Stretched{faces_},
                     makeHintLabel(tr("From left to right: as given, with missing pixels in blue; filled in from the "
                                      "bases; and clean, if that is known. All are shown after preprocessing.")));
    connect(&job_, &Job::failed, summary_, &QLabel::setText);
    new FigureProvider(faces_, [this]() -> FigureProvider::Factory {
        std::vector<PlottedRun> runs;
        if (run_)
            runs.push_back({formatTitle(run_->pipeline), 0, run_});
        return [runs] { return makeImputationSheet(runs); };
    });
    showImputations();
}

void ImputationView::setRun(std::shared_ptr<const Run> run) {
    if (run == run_)
        return;
    run_ = std::move(run);
    job_.cancel();
    imputations_.reset();
    showImputations();
    if (isVisible())
        startImputing();
}

void ImputationView::showEvent(QShowEvent* /*event*/) {
    startImputing();
}

void ImputationView::startImputing() {
    if (!run_ || imputations_)
        return;
    summary_->setText(tr("Filling in…"));
    job_.start(
        [run = run_](Monitor&) {
            auto imputations = std::make_shared<const std::vector<Imputation>>(imputeRun(*run));
            QStringList lines;
            for (const Imputation& imputation : *imputations)
                lines << toQString(describe(imputation));
            return std::pair(imputations, lines.join('\n'));
        },
        [this](const auto& result) {
            imputations_ = result.first;
            showImputations();
            summary_->setText(result.second);
        });
}

void ImputationView::showImputations() {
    summary_->clear();
    export_->setEnabled(imputations_ != nullptr);
    if (!imputations_ || imputations_->empty()) {
        faces_->setTiles({});
        return;
    }
    // Test images come first, since they show what the bases generalize to.
    const auto locate = [imputations = imputations_](int row) {
        const Index lastCount = imputations->back().given.cols();
        return row < lastCount ? std::pair(&imputations->back(), Index{row})
                               : std::pair(&imputations->front(), row - lastCount);
    };
    const auto describeTile = [locate, dataset = run_->dataset](int row, bool isDetailed) {
        const auto [imputation, column] = locate(row);
        const std::optional<ImputationError> error = imputation->measureError(column);
        const QString name =
            toQString(dataset->samples[imputation->samples[column]].name + " (" + imputation->role + ")");
        return !error ? name : (isDetailed ? name + '\n' : QString()) + toQString(describe(*error));
    };
    const int faceCount = imputations_->back().measureError(0) ? 3 : 2;
    int count = 0;
    for (const Imputation& imputation : *imputations_)
        count += static_cast<int>(imputation.samples.size());
    faces_->setImageSize(computeImputationTileSize(imputations_->front().imageSize, faceCount));
    faces_->setTiles({count,
                      [locate, faceCount](int row) {
                          const auto [imputation, column] = locate(row);
                          return renderImputationTile(*imputation, column, faceCount);
                      },
                      [describeTile](int row) { return describeTile(row, false); },
                      [describeTile](int row) { return describeTile(row, true); }});
}

} // namespace facefactor
