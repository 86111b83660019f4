#include "ui/document/clustering_controller.h"

#include "core/io/files/qt_text.h"

#include <algorithm>
#include <set>

#include <QUndoStack>

namespace facefactor {

ClusteringController::ClusteringController(OpenDataset& data, CommandAuthorizer& commands, QObject* parent)
    : QObject(parent), data_(data), authorizer_(commands) {
    connect(&data, &OpenDataset::edited, this, [this] {
        if (state_.dataset) {
            state_.dataset = addOtherFaces(state_.result);
            emit changed();
        }
    });
    connect(&data, &OpenDataset::replaced, this, [this] {
        job_.cancel();
        setState({});
    });
}

void ClusteringController::startClustering(const PipelineConfig& pipeline, std::optional<int> clusterCount) {
    if (!data_.dataset() || !authorizer_.authorize(pipeline))
        return;
    // Labels that the user assigned to earlier clusters are not independent ground truth.
    const Dataset& original = data_.source().loaded->dataset;
    const bool isScored = original.people.size() > 1 && !original.hasUnconfirmedLabels;
    job_.start(
        [pipeline, clusterCount, isScored, dataset = data_.dataset()](Monitor& monitor) {
            const ClusterRequest request{pipeline, clusterCount, std::nullopt, isScored, true};
            ClusteringState found{dataset,
                                  getClusteringStrategy(findMethod(pipeline.method)).estimatesClusterCount()
                                      ? QString()
                                      : toQString(formatTitle(pipeline)),
                                  Clusterer(*dataset).cluster(request, monitor)};
            if (isScored) {
                found.metrics = evaluateClustering(*dataset, found.result.labels);
                found.baselineMetrics = evaluateClustering(*dataset, found.result.baselineLabels);
            }
            return found;
        },
        [this](ClusteringState found) {
            found.dataset = addOtherFaces(found.result);
            setState(std::move(found));
        });
}

int ClusteringController::getPhotoSample(int face) const {
    const Indices& otherFaceSamples = state_.result.otherFaceSamples;
    const Index otherIndex = face - (std::ssize(state_.result.labels) - std::ssize(otherFaceSamples));
    return otherIndex < 0 ? face : otherFaceSamples[otherIndex];
}

std::shared_ptr<const Dataset> ClusteringController::addOtherFaces(const ClusteringResult& result) const {
    return result.otherFaceSamples.empty() ? data_.dataset()
                                           : std::make_shared<const Dataset>(makeFaceDataset(*data_.dataset(), result));
}

void ClusteringController::editMainFaces(std::map<int, SampleEdit> edits, const QString& description) {
    std::erase_if(edits, [this](const auto& edit) { return getPhotoSample(edit.first) != edit.first; });
    data_.edit(edits, description);
}

Indices ClusteringController::expandToClusters(const Indices& samples) const {
    const std::vector<int>& assignments = state_.result.labels;
    std::set<int> selectedClusters;
    for (const int sample : samples)
        selectedClusters.insert(assignments[sample]);
    selectedClusters.erase(unclustered);
    Indices members;
    for (int sample = 0; sample < std::ssize(assignments); ++sample) {
        if (selectedClusters.contains(assignments[sample]) || std::ranges::contains(samples, sample))
            members.push_back(sample);
    }
    return members;
}

class ClusteringController::ReassignCommand : public QUndoCommand {
public:
    ReassignCommand(ClusteringController& controller, std::vector<int> assignments)
        : controller_(controller), generation_(controller.generation_), assignments_(std::move(assignments)) {}

    void undo() override { redo(); }

    void redo() override {
        // This command does not apply to the result of a later clustering.
        if (generation_ != controller_.generation_)
            return;
        ClusteringState& found = controller_.state_;
        std::swap(found.result.labels, assignments_);
        // The metrics describe the method's result, not the edited one.
        found.metrics = found.baselineMetrics = std::nullopt;
        found.isEdited = true;
        emit controller_.changed();
    }

private:
    ClusteringController& controller_;
    int generation_;
    std::vector<int> assignments_;
};

void ClusteringController::reassignSamples(const Indices& samples, int cluster, const std::map<int, SampleEdit>& labels,
                                           const QString& description) {
    std::vector<int> assignments = state_.result.labels;
    for (const int sample : samples)
        assignments[sample] = cluster;
    data_.undoStack()->beginMacro(description);
    data_.undoStack()->push(new ReassignCommand(*this, std::move(assignments)));
    editMainFaces(labels, description);
    data_.undoStack()->endMacro();
}

void ClusteringController::mergeClusters(const Indices& samples) {
    const Indices members = expandToClusters(samples);
    const auto firstClustered =
        std::ranges::find_if(members, [&](int sample) { return state_.result.labels[sample] != unclustered; });
    if (firstClustered == members.end())
        return;
    std::map<int, SampleEdit> labels;
    if (const int person = findMajorityPerson(*state_.dataset, members); person != unlabeled) {
        for (const int sample : members)
            labels[sample].person = state_.dataset->people[person];
    }
    reassignSamples(members, state_.result.labels[*firstClustered], labels, tr("merge groups"));
}

void ClusteringController::splitCluster(const Indices& samples) {
    // Labels that the samples inherited from their cluster are removed.
    std::map<int, SampleEdit> labels;
    for (const int sample : samples) {
        if (data_.source().loaded->dataset.samples[getPhotoSample(sample)].person == unlabeled)
            labels[sample].person = "";
    }
    reassignSamples(samples, std::ranges::max(state_.result.labels) + 1, labels, tr("split a group"));
}

void ClusteringController::labelClusters(const Indices& samples, const QString& person) {
    Indices members = expandToClusters(samples);
    std::erase_if(members, [this](int face) { return getPhotoSample(face) != face; });
    data_.edit(members, {.person = person.trimmed().toStdString()}, tr("name a group"));
}

Strings ClusteringController::clusterNames() const {
    std::map<int, std::string> names;
    for (int cluster = 0; const Indices& members : listClusterMembers(state_.result.labels)) {
        if (const int person = findMajorityPerson(*state_.dataset, members); person != unlabeled)
            names[cluster] = state_.dataset->people[person];
        ++cluster;
    }
    return makeClusterNames(state_.result.labels, names);
}

void ClusteringController::applyAsLabels() {
    std::map<int, SampleEdit> changes;
    for (int sample = 0; const std::string& person : clusterNames()) {
        if (!person.empty())
            changes[sample].person = person;
        ++sample;
    }
    editMainFaces(std::move(changes), tr("use the groups as people"));
}

void ClusteringController::setState(ClusteringState found) {
    state_ = std::move(found);
    ++generation_;
    emit changed();
}

} // namespace facefactor
