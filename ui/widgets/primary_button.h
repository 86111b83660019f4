#pragma once

#include <QPushButton>

namespace facefactor {

/// A large, highlighted button for a panel's primary action. `name` is its object name.
QPushButton* makePrimaryButton(const QString& name);

} // namespace facefactor
