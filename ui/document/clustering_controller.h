#pragma once

#include "core/data/edits.h"
#include "core/experiment/clustering/clusterer.h"
#include "ui/document/command_authorizer.h"
#include "ui/document/open_dataset.h"

namespace facefactor {

struct ClusteringState {
    std::shared_ptr<const Dataset> dataset{};
    /// The method's title; empty for a method that estimates the cluster count.
    QString title{};
    ClusteringResult result{};
    /// Agreement with the ground-truth labels; empty without them.
    std::optional<ClusteringMetrics> metrics{};
    std::optional<ClusteringMetrics> baselineMetrics{};
    /// The user has merged or split clusters.
    bool isEdited = false;
};

/// Clusters the open dataset in a worker thread, and keeps the last result until another dataset is opened.
class ClusteringController : public QObject {
    Q_OBJECT

public:
    ClusteringController(OpenDataset& data, CommandAuthorizer& commands, QObject* parent);

    /// The open dataset's sample that shows `face`, which is a sample of the state's dataset.
    [[nodiscard]] int getPhotoSample(int face) const;

    void startClustering(const PipelineConfig& pipeline, std::optional<int> clusterCount);

    /// Merges the clusters that contain `samples`. If they have a majority label, all members get it.
    void mergeClusters(const Indices& samples);
    /// Moves `samples` into a new cluster.
    void splitCluster(const Indices& samples);
    /// Labels all members of the clusters that contain `samples` as `person`, as a dataset edit.
    void labelClusters(const Indices& samples, const QString& person);
    /// Labels the members of every cluster with its entry in clusterNames().
    void applyAsLabels();
    /// For each sample, the majority label of its cluster, or else a name made from the cluster's number.
    [[nodiscard]] Strings clusterNames() const;

    /// Its `dataset` is null while there is no result.
    [[nodiscard]] const ClusteringState& state() const { return state_; }
    Job& job() { return job_; }

signals:
    void changed();

private:
    class ReassignCommand;

    /// The open dataset, with a further sample for each of the result's other faces.
    [[nodiscard]] std::shared_ptr<const Dataset> addOtherFaces(const ClusteringResult& result) const;
    /// A photo has one label, which is that of its main face, so edits of other faces are dropped.
    void editMainFaces(std::map<int, SampleEdit> edits, const QString& description);
    void setState(ClusteringState found);
    [[nodiscard]] Indices expandToClusters(const Indices& samples) const;
    /// Moves `samples` to `cluster` and applies `labels`, as one undo step.
    void reassignSamples(const Indices& samples, int cluster, const std::map<int, SampleEdit>& labels,
                         const QString& description);

    OpenDataset& data_;
    CommandAuthorizer& authorizer_;
    ClusteringState state_;
    int generation_ = 0;
    Job job_{this};
};

} // namespace facefactor
