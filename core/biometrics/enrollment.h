#pragma once

#include "core/biometrics/model.h"

namespace facefactor {

// Each function returns the changed, recalibrated model, or throws an Error. Names are trimmed.

/// Adds faces of a new or a known person. The method's fit is kept.
Model enrollPerson(Model model, std::string_view person, const std::vector<EnrollmentSample>& samples);

Model renamePerson(Model model, std::string_view person, std::string_view newName);

/// Whether the method was fitted to an image of the person, so that removing them refits it.
bool hasTrainingImages(const Model& model, std::string_view person);

/// Erases all data derived from the person's images. If the person has training images, the method is refitted to the
/// other people's images: their exact features if the model stores those, else their thumbnails.
Model removePerson(Model model, std::string_view person, Monitor& monitor = Monitor::silent());

} // namespace facefactor
