#include "ui/widgets/primary_button.h"

namespace facefactor {

QPushButton* makePrimaryButton(const QString& name) {
    auto* button = new QPushButton;
    button->setObjectName(name);
    button->setMinimumHeight(38);
    button->setStyleSheet(
        "QPushButton:enabled { background: palette(highlight); color: palette(highlighted-text);"
        " border: 2px solid palette(highlight); border-radius: 5px; font-weight: bold; }"
        "QPushButton:disabled { background: rgba(128, 128, 128, 50); color: gray; border-radius: 5px; }"
        "QPushButton:focus, QPushButton:hover { border-color: palette(text); }");
    return button;
}

} // namespace facefactor
