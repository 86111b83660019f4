#include "ui/pages/recognition/person_dialog.h"

#include "ui/models/photo_identification.h"
#include "ui/style/face_pixmap.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/message_bar.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include <ranges>

namespace facefactor {

PersonDialog::PersonDialog(std::shared_ptr<const Model> model, const QString& action, const QString& note,
                           QWidget* parent)
    : QDialog(parent), model_(std::move(model)), person_(new QComboBox), form_(new QFormLayout),
      errorLabel_(new ErrorLabel(this)) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("%1 a person").arg(action));
    setMinimumWidth(420);
    for (int person = 0; person < std::ssize(model_->gallery.getPeople()); ++person)
        person_->addItem(formatPersonName(*model_, person));
    form_->addRow(tr("&Person"), person_);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* apply = buttons->addButton(action, QDialogButtonBox::AcceptRole);
    makeColumnLayout(this, form_, makeHintLabel(tr("%1 Save the model afterwards to keep the change.").arg(note)),
                     errorLabel_, buttons);
    // Only a button that is in the dialog can become its default.
    apply->setDefault(true);
    connect(buttons, &QDialogButtonBox::accepted, this, &PersonDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &PersonDialog::reject);
    connect(&job_, &Job::runningChanged, apply, &QWidget::setDisabled);
    connect(&job_, &Job::failed, errorLabel_, &ErrorLabel::setError);
}

PersonDialog* PersonDialog::createEnrollDialog(std::shared_ptr<const Model> model, std::vector<EnrollmentSample> faces,
                                               QWidget* parent) {
    auto* dialog = new PersonDialog(std::move(model), tr("Enrol"),
                                    tr("Type a new name, or choose someone whom it knows. Three to five "
                                       "different photos of a person work much better than one."),
                                    parent);
    auto* images = new QHBoxLayout;
    for (const EnrollmentSample& face : faces | std::views::take(5)) {
        auto* image = new QLabel;
        image->setPixmap(makeFacePixmap(face.face.image, {96, 112}, dialog->devicePixelRatio()));
        images->addWidget(image);
    }
    images->addStretch();
    dialog->form_->insertRow(0, faces.size() > 1 ? tr("%1 faces").arg(faces.size()) : tr("Face"), images);
    dialog->person_->setEditable(true);
    dialog->person_->setInsertPolicy(QComboBox::NoInsert);
    // Completion would turn a new "Ann" into a known "Anna".
    dialog->person_->setCompleter(nullptr);
    dialog->person_->setCurrentIndex(-1);
    dialog->change_ = [faces = std::move(faces)](const Model& before, const std::string& person) {
        return enrollPerson(before, person, faces);
    };
    return dialog;
}

PersonDialog* PersonDialog::createRenameDialog(std::shared_ptr<const Model> model, QWidget* parent) {
    auto* dialog = new PersonDialog(std::move(model), tr("Rename"), tr("The images' file names stay."), parent);
    auto* name = new QLineEdit;
    dialog->form_->addRow(tr("&New name"), name);
    const auto setNewName = [dialog](const QString& text) {
        dialog->change_ = [newName = text.toStdString()](const Model& before, const std::string& person) {
            return renamePerson(before, person, newName);
        };
    };
    connect(name, &QLineEdit::textChanged, dialog, setNewName);
    setNewName({});
    name->setFocus();
    return dialog;
}

PersonDialog* PersonDialog::createRemoveDialog(std::shared_ptr<const Model> model, QWidget* parent) {
    auto* dialog = new PersonDialog(std::move(model), tr("Remove"),
                                    tr("This erases all that was computed from the person's images. If the method was "
                                       "trained on them, it is fitted again to the other people's images as the model "
                                       "holds them."),
                                    parent);
    dialog->change_ = [](const Model& before, const std::string& person) { return removePerson(before, person); };
    return dialog;
}

void PersonDialog::selectPerson(int person) {
    person_->setCurrentIndex(person);
}

std::string PersonDialog::selectedName() const {
    const QString typed = person_->currentText().trimmed();
    const int known = typed == person_->itemText(person_->currentIndex())
                          ? person_->currentIndex()
                          : person_->findText(QString(typed).replace('_', ' '));
    return known >= 0 ? model_->gallery.getPeople()[known] : typed.toStdString();
}

void PersonDialog::accept() {
    job_.start([change = change_, model = model_,
                person = selectedName()](Monitor&) { return std::make_shared<const Model>(change(*model, person)); },
               [this](const std::shared_ptr<const Model>& changed) {
                   emit modelChanged(changed);
                   QDialog::accept();
               });
}

void PersonDialog::reject() {
    job_.cancel();
    QDialog::reject();
}

} // namespace facefactor
