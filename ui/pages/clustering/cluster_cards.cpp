#include "ui/pages/clustering/cluster_cards.h"

#include "core/io/files/qt_text.h"
#include "ui/document/document.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/person_card_view.h"

#include <QPushButton>
#include <QUndoStack>

#include <algorithm>

namespace facefactor {

ClusterCards::ClusterCards(Document& document)
    : document_(document), cards_(new PersonCardView("group cards")), accept_(new QPushButton) {
    accept_->setObjectName("accept suggestions");
    accept_->setToolTip(tr("Give each group the name that the model in use suggests"));
    makeColumnLayout(this, Stretched{cards_}, accept_, new JobBar(suggester_.job(), tr("Suggesting names")))
        ->setContentsMargins({});
    setFixedWidth(cards_->computeWidth(3));
    thumbnails_.setSize(PersonCardModel::portraitSize, devicePixelRatioF());

    connect(&document.clustering(), &ClusteringController::changed, this, &ClusterCards::refresh);
    connect(&document.runs(), &RunStore::currentChanged, this, &ClusterCards::refresh);
    connect(&suggester_, &NameSuggester::suggestionsChanged, this, &ClusterCards::showCards);
    connect(&suggester_.job(), &Job::failed, this, &ClusterCards::errorChanged);
    connect(&thumbnails_, &FaceThumbnails::colorsLoaded, cards_, [this] { cards_->viewport()->update(); });
    connect(cards_, &PersonCardView::nameEntered, this, [this](int row, const QString& name) {
        emit errorChanged({});
        nameCluster(row, name);
    });
    connect(cards_, &PersonCardView::cardSelected, this,
            [this](int row) { emit clusterSelected(clusters_[row].front()); });
    connect(accept_, &QPushButton::clicked, this, &ClusterCards::acceptSuggestions);
}

void ClusterCards::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void ClusterCards::refresh() {
    const ClusteringState& state = document_.clustering().state();
    clusters_ = listClusterMembers(state.result.labels);
    std::erase(clusters_, Indices{});
    thumbnails_.setImages(state.dataset, state.result.faces);
    const auto run = document_.runs().current();
    const bool canSuggest = run && run->model->threshold.isCalibrated() && run->model->pipeline.canTransform();
    std::vector<Indices> unnamed = clusters_;
    std::erase_if(unnamed, [&](const Indices& cluster) {
        return !isVisible() || findMajorityPerson(*state.dataset, cluster) != unlabeled;
    });
    suggester_.start(canSuggest ? run->model : nullptr, state.dataset, state.result.faces, unnamed);
    showCards();
}

void ClusterCards::showCards() {
    const auto& dataset = document_.clustering().state().dataset;
    std::vector<PersonCard> cards;
    int suggestionCount = 0;
    for (const Indices& cluster : clusters_) {
        const int person = findMajorityPerson(*dataset, cluster);
        cards.push_back({person == unlabeled ? QString() : toQString(dataset->people[person]),
                         toQString(formatCount(std::ssize(cluster), "image", "images")),
                         [this, sample = cluster.front()] { return thumbnails_.thumbnail(sample); },
                         person == unlabeled ? suggester_.getSuggestion(cluster) : QString()});
        suggestionCount += cards.back().suggestion.isEmpty() ? 0 : 1;
    }
    cards_->setCards(std::move(cards));
    accept_->setText(tr("Accept %1").arg(toQString(formatCount(suggestionCount, "suggested name", "suggested names"))));
    accept_->setVisible(suggestionCount > 0);
}

void ClusterCards::editName(int sample) {
    const auto cluster = std::ranges::find_if(
        clusters_, [sample](const Indices& members) { return std::ranges::contains(members, sample); });
    if (cluster != clusters_.end())
        cards_->editName(static_cast<int>(cluster - clusters_.begin()));
}

void ClusterCards::nameCluster(int row, const QString& name) {
    if (row >= std::ssize(clusters_))
        return;
    ClusteringController& controller = document_.clustering();
    // Main faces precede the other faces in the order of the samples.
    const int sample = clusters_[row].front();
    if (controller.getPhotoSample(sample) != sample) {
        emit errorChanged(tr("This group cannot be named %1: a photo takes the name of its main face, and the group "
                             "has no main face. Name the person under Who is it? instead.")
                              .arg(name));
        return;
    }
    controller.labelClusters({sample}, name);
}

void ClusterCards::acceptSuggestions() {
    emit errorChanged({});
    // A copy, because each edit replaces the cards.
    const std::vector<PersonCard> cards = cards_->cards();
    document_.data().undoStack()->beginMacro(tr("accept suggested names"));
    for (int row = 0; row < std::ssize(cards); ++row) {
        if (!cards[row].suggestion.isEmpty())
            nameCluster(row, cards[row].suggestion);
    }
    document_.data().undoStack()->endMacro();
}

} // namespace facefactor
