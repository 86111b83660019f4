#include "ui/models/results_model.h"

#include "core/base/cancellation.h"
#include "core/estimators/metrics/confusion_matrix.h"
#include "core/experiment/breakdown.h"
#include "core/io/files/qt_text.h"
#include "ui/style/colors.h"
#include "ui/style/images.h"
#include "ui/style/plain_tool_tip.h"

#include <QGuiApplication>

#include <algorithm>
#include <format>
#include <map>
#include <tuple>

namespace facefactor {
namespace {

QString makeSearchText(const Dataset& dataset, const SplitResult& result, int probe) {
    const int sample = result.split.test[probe];
    Strings parts{dataset.samples[sample].name, getPersonName(dataset, sample),
                  dataset.people[result.people[predictClass(result.scores, probe)]]};
    if (const auto& attributes = dataset.samples[sample].attributes) {
        for (const auto& [name, value] : *attributes)
            parts.push_back(std::format("{}={}", name, value));
    }
    return toQString(joinText(parts, "\n"));
}

} // namespace

ResultsModel::ResultsModel(QObject* parent) : TableModel(parent) {
    blank_.fill(Qt::transparent);
    batchTimer_.setSingleShot(true);
    connect(&batchTimer_, &QTimer::timeout, this, &ResultsModel::renderRequestedImages);
}

void ResultsModel::setResults(std::shared_ptr<const Run> run, int splitIndex, bool onlyMisclassified,
                              const QString& search) {
    beginResetModel();
    if (run != run_)
        inputCache_ = run ? std::make_shared<PreprocessingCache>(run->dataset) : nullptr;
    if (run != run_ || splitIndex != splitIndex_) {
        renderJob_.cancel();
        images_.clear();
        matchFinder_ = run ? std::make_shared<const NearestSampleFinder>(run, splitIndex, inputCache_) : nullptr;
    }
    run_ = std::move(run);
    splitIndex_ = splitIndex;
    requestedKeys_.clear();
    ranks_.clear();
    probeOfRow_.clear();
    if (run_) {
        for (int probe = 0; probe < std::ssize(result().split.test); ++probe) {
            ranks_.push_back(computeMatedRank(result().scores, probe));
            if ((!onlyMisclassified || ranks_.back() > 1) &&
                (search.isEmpty() ||
                 makeSearchText(*run_->dataset, result(), probe).contains(search, Qt::CaseInsensitive)))
                probeOfRow_.push_back(probe);
        }
        // Misclassified probes alone are sorted by margin, worst first. Otherwise, the order is by person, then by
        // mated rank.
        std::vector<int> positions(ranks_.size());
        for (int position = 0; const int probe : onlyMisclassified ? sortProbesByMargin(result()) : Indices{})
            positions[probe] = position++;
        std::ranges::stable_sort(probeOfRow_, {}, [&](int probe) {
            return std::tuple(positions[probe], run_->dataset->samples[result().split.test[probe]].person,
                              ranks_[probe]);
        });
    }
    endResetModel();
}

int ResultsModel::sampleAt(int row) const {
    return result().split.test[probeOfRow_[row]];
}

int ResultsModel::countMisclassified() const {
    return static_cast<int>(std::ranges::count_if(ranks_, [](int rank) { return rank > 1; }));
}

int ResultsModel::countCorrect() const {
    return static_cast<int>(std::ranges::count(ranks_, 1));
}

QVariant ResultsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const int probe = probeOfRow_[index.row()];
    return index.column() == 0 ? probeData(probe, role) : candidateData(probe, index.column() - 1, role);
}

QVariant ResultsModel::probeData(int probe, int role) const {
    const int sample = result().split.test[probe];
    const int rank = ranks_[probe];
    const QString name = toQString(run_->dataset->samples[sample].name);
    switch (role) {
    case Qt::DisplayRole: {
        const QString decisionText = rank == 0   ? tr("Not in the gallery")
                                     : rank == 1 ? tr("Right")
                                                 : tr("Wrong: at rank %1").arg(rank);
        return QStringList{toQString(getPersonName(*run_->dataset, sample)), name, decisionText}.join('\n');
    }
    case Qt::DecorationRole:
        return requestImage({probe, 0});
    case Qt::ForegroundRole:
        return rank > 1 ? QVariant(getErrorColor()) : QVariant();
    case Qt::ToolTipRole:
        return makePlainToolTip(tr("%1\nDouble-click to find it in the dataset.").arg(name));
    default:
        return {};
    }
}

QVariant ResultsModel::candidateData(int probe, int candidateIndex, int role) const {
    if (role == Qt::ToolTipRole) {
        const CachedImage* shown = images_.object(ImageKey{probe, candidateIndex + 1}.toIndex());
        if (shown == nullptr || shown->sample < 0)
            return {};
        return makePlainToolTip((!run_->model->pipeline.canTransform()
                                     ? tr("Its nearest training image, by preprocessed pixels: %1")
                                     : tr("Its nearest training image: %1"))
                                    .arg(toQString(run_->dataset->samples[shown->sample].name)));
    }
    if (role != Qt::DisplayRole && role != Qt::DecorationRole && role != Qt::ForegroundRole)
        return {};
    const ScoreMatrix& scores = result().scores;
    const int row = findTopIndices(scores.values.col(probe), candidateIndex + 1).back();
    const int person = result().people[row];
    const bool isMated = row == scores.trueLabels[probe];
    if (role == Qt::DecorationRole)
        return requestImage({probe, candidateIndex + 1});
    if (role == Qt::ForegroundRole)
        return isMated ? QVariant(getSuccessColor()) : QVariant();
    return toQString(run_->dataset->people[person]) + (isMated ? " ✓\n" : "\n") +
           QString::number(scores.values(row, probe), 'f', 3);
}

QVariant ResultsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return section == 0 ? tr("Test image") : section == 1 ? tr("Best match") : tr("Rank %1").arg(section);
}

QPixmap ResultsModel::requestImage(ImageKey key) const {
    if (const CachedImage* cached = images_.object(key.toIndex()))
        return cached->pixmap;
    // The oldest requests are dropped, so that visible rows never wait for rows that scrolled out of view.
    constexpr std::size_t maxRequestCount = 200;
    std::erase(requestedKeys_, key);
    requestedKeys_.push_back(key);
    if (requestedKeys_.size() > maxRequestCount)
        requestedKeys_.erase(requestedKeys_.begin());
    batchTimer_.start();
    return blank_;
}

void ResultsModel::renderRequestedImages() {
    if (renderJob_.isRunning() || requestedKeys_.empty())
        return;
    // Probes are rendered first, because the candidates of a later split require retraining its model.
    if (std::ranges::contains(requestedKeys_, 0, &ImageKey::rank))
        std::erase_if(requestedKeys_, [](const ImageKey& key) { return key.rank > 0; });
    using RenderedImages = std::vector<std::tuple<ImageKey, int, QImage>>;
    renderJob_.start(
        [finder = matchFinder_, run = run_, splitIndex = splitIndex_, ratio = qGuiApp->devicePixelRatio(),
         keys = std::exchange(requestedKeys_, {})](Monitor&) {
            const SplitResult& split = run->splits[splitIndex];
            std::map<int, Indices> nearestByProbe;
            RenderedImages created;
            for (const ImageKey& key : keys) {
                throwIfCanceled();
                int sample = split.split.test[key.probe];
                if (key.rank > 0) {
                    Indices& nearest = nearestByProbe[key.probe];
                    if (nearest.empty())
                        nearest = finder->findNearestSamples(sample);
                    sample = nearest[split.people[findTopIndices(split.scores.values.col(key.probe), key.rank).back()]];
                }
                QImage face;
                if (sample >= 0) {
                    face = toQImage(
                               toBytes(key.rank == 0 ? finder->getTestImage(sample) : finder->getTrainingImage(sample)))
                               .scaled(imageSize * ratio, Qt::KeepAspectRatio, Qt::SmoothTransformation);
                    face.setDevicePixelRatio(ratio);
                }
                created.emplace_back(key, sample, face);
            }
            return created;
        },
        [this](const RenderedImages& created) {
            for (const auto& [key, sample, image] : created)
                images_.insert(key.toIndex(), new CachedImage{QPixmap::fromImage(image), sample});
            // The views request any missing images again.
            requestedKeys_.clear();
            if (rowCount() > 0)
                emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1), {Qt::DecorationRole});
        });
}

} // namespace facefactor
