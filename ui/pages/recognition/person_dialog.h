#pragma once

#include "core/biometrics/enrollment.h"
#include "ui/jobs/job.h"

#include <QDialog>

class QComboBox;
class QFormLayout;

namespace facefactor {

class ErrorLabel;

/// Enrolls, renames or removes one person. It stays open until the change succeeds, and deletes itself on close.
class PersonDialog : public QDialog {
    Q_OBJECT

public:
    static PersonDialog* createEnrollDialog(std::shared_ptr<const Model> model, std::vector<EnrollmentSample> faces,
                                            QWidget* parent);
    static PersonDialog* createRenameDialog(std::shared_ptr<const Model> model, QWidget* parent);
    static PersonDialog* createRemoveDialog(std::shared_ptr<const Model> model, QWidget* parent);

    void accept() override;
    void reject() override;
    void selectPerson(int person);

signals:
    void modelChanged(const std::shared_ptr<const facefactor::Model>& model);

private:
    using Change = std::function<Model(const Model& model, const std::string& person)>;

    PersonDialog(std::shared_ptr<const Model> model, const QString& action, const QString& note, QWidget* parent);
    /// The gallery's spelling of the name if the person is enrolled, otherwise the entered text.
    [[nodiscard]] std::string selectedName() const;

    std::shared_ptr<const Model> model_;
    /// Runs in a worker thread.
    Change change_;
    QComboBox* person_;
    QFormLayout* form_;
    ErrorLabel* errorLabel_;
    Job job_{this};
};

} // namespace facefactor
