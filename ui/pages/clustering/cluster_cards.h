#pragma once

#include "ui/models/face_thumbnails.h"
#include "ui/models/name_suggester.h"

#include <QWidget>

class QPushButton;

namespace facefactor {

class Document;
class PersonCardView;

/// A card for each cluster of the open dataset, on which it is named. Unnamed clusters get the current model's
/// suggestions.
class ClusterCards : public QWidget {
    Q_OBJECT

public:
    explicit ClusterCards(Document& document);

    /// Opens the name editor of the cluster that contains `sample`, if there is one.
    void editName(int sample);

signals:
    /// `sample` is a member of the selected cluster.
    void clusterSelected(int sample);
    /// An empty `message` clears the previous error.
    void errorChanged(const QString& message);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void showCards();
    void nameCluster(int row, const QString& name);
    void acceptSuggestions();

    Document& document_;
    /// The samples of each card.
    std::vector<Indices> clusters_;
    PersonCardView* cards_;
    QPushButton* accept_;
    FaceThumbnails thumbnails_;
    NameSuggester suggester_;
};

} // namespace facefactor
