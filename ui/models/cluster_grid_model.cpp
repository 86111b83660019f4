#include "ui/models/cluster_grid_model.h"

#include "core/experiment/clustering/clustering_result.h"
#include "core/io/files/qt_text.h"
#include "ui/style/plain_tool_tip.h"

#include <QGuiApplication>

#include <algorithm>

namespace facefactor {

ClusterGridModel::ClusterGridModel(QObject* parent) : TableModel(parent) {
    thumbnails_.setSize(faceSize, qGuiApp->devicePixelRatio());
    connect(&thumbnails_, &FaceThumbnails::colorsLoaded, this, [this] {
        if (rowCount() > 0)
            emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1), {Qt::DecorationRole});
    });
}

void ClusterGridModel::setClusters(std::shared_ptr<const Dataset> dataset, const ClusteringResult& clustering) {
    // With more singleton clusters than this, they are merged into shared rows at the end.
    constexpr Index maxSingletonRowCount = 5;
    const std::vector<int>& groups = clustering.labels;
    beginResetModel();
    dataset_ = std::move(dataset);
    thumbnails_.setImages(dataset_, clustering.faces);
    clusters_.clear();
    const auto members = listClusterMembers(groups);
    const bool mergesSingletons = std::ranges::count(members, 1U, &Indices::size) > maxSingletonRowCount;
    Indices singletons;
    for (int group = 0; group < std::ssize(members); ++group) {
        if (mergesSingletons && members[group].size() == 1)
            singletons.push_back(members[group].front());
        else
            addCluster(group, members[group]);
    }
    clusters_.push_back(
        {tr("Seen once\n%1").arg(toQString(formatCount(std::ssize(singletons), "person", "people"))), singletons});
    Indices undetected;
    for (int sample = 0; sample < std::ssize(groups); ++sample) {
        if (groups[sample] == unclustered && !dataset_->samples[sample].isExcluded)
            undetected.push_back(sample);
    }
    clusters_.push_back({tr("No face found"), undetected});
    layOutRows();
    endResetModel();
}

void ClusterGridModel::addCluster(int number, Indices samples) {
    const int person = findMajorityPerson(*dataset_, samples);
    Cluster group{{}, std::move(samples), person};
    const auto mismatches = std::ranges::stable_partition(
        group.samples, [&](int sample) { return dataset_->samples[sample].person == person; });
    const QString images = toQString(formatCount(std::ssize(group.samples), "image", "images"));
    group.title =
        (person == unlabeled ? tr("Group %1").arg(number + 1) : toQString(dataset_->people[person])) + '\n' +
        (mismatches.empty() ? images : tr("%1 of %2").arg(group.samples.size() - mismatches.size()).arg(images));
    clusters_.push_back(std::move(group));
}

void ClusterGridModel::setColumnCount(int count) {
    if (count == columnCount_)
        return;
    beginResetModel();
    columnCount_ = count;
    layOutRows();
    endResetModel();
}

void ClusterGridModel::layOutRows() {
    rows_.clear();
    for (int group = 0; group < std::ssize(clusters_); ++group) {
        for (int first = 0; first < std::ssize(clusters_[group].samples); first += columnCount_)
            rows_.push_back({group, first});
    }
}

int ClusterGridModel::sampleAt(const QModelIndex& index) const {
    if (!index.isValid())
        return -1;
    const auto [group, first] = rows_[index.row()];
    const Indices& samples = clusters_[group].samples;
    return first + index.column() < std::ssize(samples) ? samples[first + index.column()] : -1;
}

QVariant ClusterGridModel::data(const QModelIndex& index, int role) const {
    const int shown = sampleAt(index);
    if (shown < 0)
        return {};
    const Sample& sample = dataset_->samples[shown];
    const int majorityPerson = clusters_[rows_[index.row()].cluster].majorityPerson;
    const QString caption = toQString(sample.name + '\n' + getPersonName(*dataset_, shown)).trimmed();
    switch (role) {
    case Qt::DecorationRole:
        return thumbnails_.thumbnail(shown);
    case Qt::ToolTipRole:
        return makePlainToolTip(caption);
    case Qt::AccessibleTextRole:
        return caption;
    case mismatchRole:
        return majorityPerson != unlabeled && sample.person != unlabeled && sample.person != majorityPerson;
    default:
        return {};
    }
}

QVariant ClusterGridModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Vertical || role != Qt::DisplayRole || section < 0 || section >= std::ssize(rows_))
        return {};
    return rows_[section].first == 0 ? clusters_[rows_[section].cluster].title : QString();
}

Qt::ItemFlags ClusterGridModel::flags(const QModelIndex& index) const {
    return sampleAt(index) < 0 ? Qt::NoItemFlags : Qt::ItemIsEnabled | Qt::ItemIsSelectable;
}

} // namespace facefactor
