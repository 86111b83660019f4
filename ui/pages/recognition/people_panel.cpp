#include "ui/pages/recognition/people_panel.h"

#include "core/biometrics/enrollment.h"
#include "core/experiment/first_enrollment.h"
#include "core/io/files/qt_text.h"
#include "ui/document/document.h"
#include "ui/models/photo_identification.h"
#include "ui/style/face_pixmap.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/person_card_view.h"

namespace facefactor {
namespace {

/// The gallery's spelling of `name` if the person is enrolled, otherwise `name`.
std::string resolveEnrolledName(const Model& model, const QString& name) {
    const QString displayedName = QString(name).replace('_', ' ');
    for (int person = 0; person < std::ssize(model.gallery.getPeople()); ++person) {
        if (formatPersonName(model, person) == displayedName)
            return model.gallery.getPeople()[person];
    }
    return name.toStdString();
}

} // namespace

PeoplePanel::PeoplePanel(Document& document)
    : document_(document), hint_(makeHintLabel()), cards_(new PersonCardView("people cards")) {
    makeColumnLayout(this, hint_, Stretched{cards_}, new JobBar(job_, tr("Updating the model")));
    connect(cards_, &PersonCardView::cardSelected, this, &PeoplePanel::personSelected);
    connect(cards_, &PersonCardView::removalRequested, this, &PeoplePanel::removalRequested);
    connect(cards_, &PersonCardView::nameEntered, this, [this](int row, const QString& name) {
        if (model_ && row < std::ssize(model_->gallery.getPeople()))
            addEdit([person = model_->gallery.getPeople()[row], newName = name.toStdString()](const Model* model) {
                return renamePerson(*model, person, newName);
            });
    });
    connect(&job_, &Job::failed, this, [this](const QString& message) {
        emit errorChanged(message);
        startNextEdit();
    });
}

void PeoplePanel::setModel(std::shared_ptr<const Model> model) {
    if (model != model_) {
        job_.cancel();
        pendingEdits_.clear();
    }
    model_ = std::move(model);
    std::vector<PersonCard> cards;
    for (const Indices& images : model_ ? model_->gallery.groupImagesByPerson() : std::vector<Indices>{})
        cards.push_back({formatPersonName(*model_, static_cast<int>(cards.size())),
                         toQString(formatCount(std::ssize(images), "image", "images")), [this, owner = model_, images] {
                             return images.empty()
                                        ? QPixmap()
                                        : makeFacePixmap(toQImage(owner->gallery.getImages()[images.front()].thumbnail),
                                                         PersonCardModel::portraitSize, devicePixelRatioF());
                         }});
    cards_->setCards(std::move(cards));
    hint_->setText(model_ ? tr("To add someone, click their face and type the name. Double-click a card to rename it; "
                               "Delete removes it. Save the model to keep these people.")
                          : tr("Nobody yet. Take or drop a photo, click a face, and type the name."));
}

void PeoplePanel::enrollFace(const QString& name, const QString& photoName, std::shared_ptr<const Photo> photo,
                             const FaceBox& box) {
    addEdit([name, sampleName = photoName.toStdString(), photo = std::move(photo), box,
             network = &document_.getNetwork()](const Model* model) {
        if (model == nullptr)
            return trainOnFirstFace(*network, name.toStdString(), sampleName, *photo, box);
        return enrollPerson(*model, resolveEnrolledName(*model, name),
                            {{sampleName, FaceIdentifier(*model).extractFace(*photo, box)}});
    });
}

void PeoplePanel::addEdit(Edit edit) {
    emit errorChanged({});
    // Edits that are left over from a canceled one are discarded.
    if (!job_.isRunning())
        pendingEdits_.clear();
    pendingEdits_.push_back(std::move(edit));
    startNextEdit();
}

void PeoplePanel::startNextEdit() {
    if (job_.isRunning() || pendingEdits_.empty())
        return;
    job_.start([edit = std::move(pendingEdits_.front()),
                model = model_](Monitor&) { return std::make_shared<const Model>(edit(model.get())); },
               [this](const std::shared_ptr<const Model>& edited) {
                   model_ = edited;
                   emit modelEdited(edited);
                   startNextEdit();
               });
    pendingEdits_.pop_front();
}

} // namespace facefactor
