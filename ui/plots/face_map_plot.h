#pragma once

#include "core/data/dataset.h"
#include "core/report/charts/chart.h"

#include <QWidget>

class QCPGraph;
class QCustomPlot;
class QLabel;

namespace facefactor {

/// A scatter plot with one point per image, colored by person or by class. Hovering shows the face, the wheel zooms,
/// and dragging pans.
class FaceMapPlot : public QWidget {
    Q_OBJECT

public:
    explicit FaceMapPlot(QWidget* parent = nullptr);

    /// `points` is 2 x samples, or empty. Resets the zoom.
    void setPoints(Matrix points, std::shared_ptr<const Dataset> dataset);
    /// `dataset` must have the same samples; labels and exclusions may differ.
    void setDataset(std::shared_ptr<const Dataset> dataset);
    /// `classes` holds each sample's index into `names`, or -1 for a gray cross. If it is empty, points are colored by
    /// person.
    void setColoring(std::vector<int> classes, Strings names);
    /// Circles `samples` and the other samples of the first one's person.
    void setSelection(const Indices& samples);
    void showAll();

    [[nodiscard]] Index pointCount() const { return points_.cols(); }
    [[nodiscard]] QPoint positionOf(int sample) const;

signals:
    void clicked(int sample);
    void activated(int sample);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void addPoints(QCPGraph& graph, const Indices& samples) const;
    [[nodiscard]] int sampleClass(int sample) const;
    [[nodiscard]] CurveChart chart() const;
    void showSelection();
    [[nodiscard]] std::optional<int> findNearestSample(QPoint position) const;
    void showHoverCard(QPoint position);

    QCustomPlot* plot_;
    std::vector<QCPGraph*> personGraphs_;
    QCPGraph* unusedGraph_;
    QCPGraph* samePersonGraph_;
    QCPGraph* selectionGraph_;
    QWidget* card_;
    QLabel* cardFace_;
    QLabel* cardText_;
    Matrix points_;
    std::shared_ptr<const Dataset> dataset_;
    std::vector<int> classes_;
    Strings classNames_;
    Indices selection_;
    QPoint pressedAt_;
};

} // namespace facefactor
