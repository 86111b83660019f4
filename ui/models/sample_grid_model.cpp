#include "ui/models/sample_grid_model.h"

#include "core/data/attributes.h"
#include "core/io/files/qt_text.h"
#include "ui/style/plain_tool_tip.h"

namespace facefactor {

SampleGridModel::SampleGridModel(const DatasetViewModel& viewModel, QObject* parent)
    : TableModel(parent), viewModel_(viewModel) {
    connect(&viewModel, &DatasetViewModel::opened, this, [this] { reset(computeLayout()); });
    connect(&thumbnails_, &FaceThumbnails::colorsLoaded, this, [this] {
        if (rowCount() > 0)
            emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1), {Qt::DecorationRole});
    });
    connect(&viewModel, &DatasetViewModel::edited, this, &SampleGridModel::refresh);
    connect(&viewModel, &DatasetViewModel::annotationsChanged, this, &SampleGridModel::refresh);
    reset(computeLayout());
}

void SampleGridModel::setColumns(int columns) {
    if (std::exchange(columns_, std::max(1, columns)) != columns_)
        refresh();
}

void SampleGridModel::setThumbnailSize(QSize size, double pixelRatio) {
    thumbnails_.setSize(size, pixelRatio);
}

void SampleGridModel::setAttributeFilter(std::string attribute, std::string value) {
    attribute_ = std::move(attribute);
    value_ = std::move(value);
    refresh();
}

void SampleGridModel::setFilter(SampleFilter filter, const QString& search) {
    filter_ = filter;
    search_ = search.trimmed();
    refresh();
}

bool SampleGridModel::matchesFilter(SampleFilter filter, int sample) const {
    const Sample& shown = viewModel_.dataset()->samples[sample];
    switch (filter) {
    case SampleFilter::All:
        break;
    case SampleFilter::Train:
        return viewModel_.role(sample) == SplitRole::Train;
    case SampleFilter::Test:
        return viewModel_.role(sample) == SplitRole::Test;
    case SampleFilter::LeftOut:
        return viewModel_.role(sample) == SplitRole::LeftOut;
    case SampleFilter::Excluded:
        return shown.isExcluded;
    case SampleFilter::Weighted:
        return shown.weight != 1;
    case SampleFilter::Duplicate:
        return viewModel_.flags(sample).duplicate.has_value();
    case SampleFilter::SuspectLabel:
        return viewModel_.flags(sample).conflictingNeighbor.has_value();
    case SampleFilter::Unlabeled:
        return shown.person == unlabeled;
    case SampleFilter::Correct:
        return viewModel_.errorCounts(sample).testCount > 0 && viewModel_.errorCounts(sample).errorCount == 0;
    case SampleFilter::Misclassified:
        return viewModel_.errorCounts(sample).errorCount > 0;
    }
    return true;
}

SampleGridModel::Layout SampleGridModel::computeLayout() const {
    const Dataset& dataset = *viewModel_.dataset();
    const auto matchesSearch = [this](const std::string& text) {
        return toQString(text).contains(search_, Qt::CaseInsensitive);
    };
    // The last group holds the images without a label.
    std::vector<Indices> groups(dataset.people.size() + 1);
    for (int i = 0; i < std::ssize(dataset.samples); ++i) {
        const Sample& sample = dataset.samples[i];
        if (matchesFilter(filter_, i) && (attribute_.empty() || getAttribute(dataset, i, attribute_) == value_) &&
            (search_.isEmpty() || matchesSearch(sample.name) || matchesSearch(getPersonName(dataset, i))))
            (sample.person == unlabeled ? groups.back() : groups[sample.person]).push_back(i);
    }
    Layout layout{columns_};
    for (const Indices& group : groups) {
        const int size = static_cast<int>(group.size());
        const int start = static_cast<int>(layout.samples.size());
        for (int done = 0; done < size; done += columns_)
            layout.rows.push_back({start + done, std::min(columns_, size - done), done == 0});
        layout.samples.insert(layout.samples.end(), group.begin(), group.end());
    }
    return layout;
}

void SampleGridModel::reset(Layout layout) {
    beginResetModel();
    dataset_ = viewModel_.dataset();
    thumbnails_.setImages(dataset_);
    layout_ = std::move(layout);
    indexOfSample_.assign(dataset_->samples.size(), {});
    for (int row = 0; row < rowCount(); ++row) {
        for (int column = 0; column < layout_.rows[row].length; ++column)
            indexOfSample_[layout_.samples[layout_.rows[row].first + column]] = createIndex(row, column);
    }
    endResetModel();
}

void SampleGridModel::refresh() {
    Layout layout = computeLayout();
    if (layout != layout_) {
        reset(std::move(layout));
        return;
    }
    dataset_ = viewModel_.dataset();
    if (rowCount() > 0) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
        emit headerDataChanged(Qt::Vertical, 0, rowCount() - 1);
    }
}

std::optional<int> SampleGridModel::sampleAt(const QModelIndex& index) const {
    if (!index.isValid() || index.column() >= layout_.rows[index.row()].length)
        return {};
    return layout_.samples[layout_.rows[index.row()].first + index.column()];
}

QModelIndex SampleGridModel::indexOf(int sample) const {
    return sample < std::ssize(indexOfSample_) ? indexOfSample_[sample] : QModelIndex();
}

QVariant SampleGridModel::data(const QModelIndex& index, int role) const {
    const auto sample = sampleAt(index);
    if (!sample)
        return {};
    const QString name = toQString(dataset_->samples[*sample].name);
    switch (role) {
    case Qt::DisplayRole:
        return name;
    case Qt::DecorationRole:
        return thumbnails_.thumbnail(*sample);
    case Qt::ToolTipRole:
        return makePlainToolTip((QStringList{name} + viewModel_.describeSample(*sample)).join('\n'));
    case Qt::AccessibleDescriptionRole:
        return viewModel_.describeSample(*sample).join(' ');
    default:
        return {};
    }
}

QVariant SampleGridModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Vertical || section < 0 || section >= rowCount() || !viewModel_.isComplete())
        return {};
    const Row& row = layout_.rows[section];
    const std::string person = getPersonName(*dataset_, layout_.samples[row.first]);
    const QString title = person.empty() ? tr("No label") : toQString(person);
    if (role == Qt::DisplayRole)
        return row.startsPerson ? title : QString();
    if (role == Qt::ToolTipRole)
        return makePlainToolTip(title);
    return role == Qt::AccessibleTextRole ? title : QVariant();
}

Qt::ItemFlags SampleGridModel::flags(const QModelIndex& index) const {
    return sampleAt(index) ? Qt::ItemIsEnabled | Qt::ItemIsSelectable : Qt::NoItemFlags;
}

} // namespace facefactor
