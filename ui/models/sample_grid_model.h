#pragma once

#include "ui/models/dataset_view_model.h"
#include "ui/models/face_thumbnails.h"
#include "ui/models/table_model.h"

#include <QPixmap>

namespace facefactor {

enum class SampleFilter {
    All,
    Train,
    Test,
    LeftOut,
    Excluded,
    Weighted,
    Duplicate,
    SuspectLabel,
    Unlabeled,
    Correct,
    Misclassified
};

/// A grid of the samples that match a search and a filter; each person starts a new row. Thumbnails are created on
/// demand.
class SampleGridModel : public TableModel {
    Q_OBJECT

public:
    explicit SampleGridModel(const DatasetViewModel& viewModel, QObject* parent = nullptr);

    void setColumns(int columns);
    /// `size` is in logical pixels.
    void setThumbnailSize(QSize size, double pixelRatio);
    /// `search` is matched case-insensitively against the names of the image and its person.
    void setFilter(SampleFilter filter, const QString& search);
    /// An empty `attribute` disables this filter.
    void setAttributeFilter(std::string attribute, std::string value);
    [[nodiscard]] bool matchesFilter(SampleFilter filter, int sample) const;

    [[nodiscard]] int visibleCount() const { return static_cast<int>(layout_.samples.size()); }
    /// Empty for the cells past the end of a person's images.
    [[nodiscard]] std::optional<int> sampleAt(const QModelIndex& index) const;
    /// Invalid for a sample that is filtered out.
    [[nodiscard]] QModelIndex indexOf(int sample) const;

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;

private:
    struct Row {
        /// An index into Layout::samples.
        int first;
        int length;
        bool startsPerson;

        bool operator==(const Row&) const = default;
    };

    struct Layout {
        int columns = 1;
        Indices samples{};
        std::vector<Row> rows{};

        bool operator==(const Layout&) const = default;
    };

    [[nodiscard]] std::size_t tableRowCount() const override { return layout_.rows.size(); }
    [[nodiscard]] std::size_t tableColumnCount() const override { return layout_.columns; }
    [[nodiscard]] Layout computeLayout() const;
    void reset(Layout layout);
    void refresh();

    const DatasetViewModel& viewModel_;
    /// The dataset that `layout_` indexes.
    std::shared_ptr<const Dataset> dataset_;
    int columns_ = 1;
    SampleFilter filter_ = SampleFilter::All;
    QString search_;
    std::string attribute_;
    std::string value_;
    Layout layout_;
    std::vector<QModelIndex> indexOfSample_;
    mutable FaceThumbnails thumbnails_;
};

} // namespace facefactor
