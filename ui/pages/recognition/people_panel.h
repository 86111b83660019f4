#pragma once

#include "core/biometrics/model.h"
#include "ui/jobs/job.h"

#include <QWidget>

#include <deque>

class QLabel;

namespace facefactor {

class Document;
class PersonCardView;

/// The current model's people as cards. It enrolls and renames them, and makes a model if there is none.
class PeoplePanel : public QWidget {
    Q_OBJECT

public:
    explicit PeoplePanel(Document& document);

    /// `model` may be null. Pending edits are discarded unless it is the result of the last one.
    void setModel(std::shared_ptr<const Model> model);
    /// Enrolls the face in `box` as `name`, which may be a known person's, after any pending edits.
    void enrollFace(const QString& name, const QString& photoName, std::shared_ptr<const Photo> photo,
                    const FaceBox& box);

signals:
    void modelEdited(const std::shared_ptr<const facefactor::Model>& model);
    void personSelected(int person);
    void removalRequested(int person);
    /// An empty `message` clears the previous error.
    void errorChanged(const QString& message);

private:
    /// Runs in a worker thread. Its argument is null if there is no model yet.
    using Edit = std::function<Model(const Model*)>;

    void addEdit(Edit edit);
    void startNextEdit();

    Document& document_;
    std::shared_ptr<const Model> model_;
    std::deque<Edit> pendingEdits_;
    QLabel* hint_;
    PersonCardView* cards_;
    Job job_{this};
};

} // namespace facefactor
