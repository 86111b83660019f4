#include "ui/widgets/theme.h"

#include "ui/style/colors.h"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QSettings>
#include <QStyleOption>
#include <QToolTip>
#include <QWidget>

namespace facefactor {
namespace {

struct RoleColors {
    QPalette::ColorRole role;
    QRgb light;
    QRgb dark;
};

constexpr RoleColors themeColors[] = {{QPalette::Window, 0xf3f4f6, 0x25282d},
                                      {QPalette::WindowText, 0x1d2229, 0xe4e7eb},
                                      {QPalette::Base, 0xffffff, 0x1a1c20},
                                      {QPalette::AlternateBase, 0xf6f7f9, 0x202328},
                                      {QPalette::Text, 0x1d2229, 0xe4e7eb},
                                      {QPalette::PlaceholderText, 0x626b77, 0x9aa3ae},
                                      {QPalette::Button, 0xf8f9fa, 0x282c32},
                                      {QPalette::ButtonText, 0x1d2229, 0xe4e7eb},
                                      {QPalette::Light, 0xffffff, 0x454a53},
                                      {QPalette::Midlight, 0xe6e9ed, 0x30343a},
                                      {QPalette::Mid, 0xc9ced6, 0x4a505a},
                                      {QPalette::Dark, 0x98a0ab, 0x6b737f},
                                      {QPalette::Shadow, 0x6b737f, 0x0e0f11},
                                      {QPalette::Highlight, 0x0b6cb3, 0x2675b8},
                                      {QPalette::HighlightedText, 0xffffff, 0xffffff},
                                      {QPalette::Link, 0x0b6cb3, 0x6cb8f5},
                                      {QPalette::ToolTipBase, 0xffffff, 0x33373e},
                                      {QPalette::ToolTipText, 0x1d2229, 0xe4e7eb}};

/// Fusion outlines check boxes and menus in a darkened window color, which is invisible on a dark palette.
class OutlinedFusion : public QProxyStyle {
public:
    OutlinedFusion() : QProxyStyle("Fusion") {}

    /// Adds padding, because Fusion lets a button's text touch its menu indicator.
    [[nodiscard]] QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                                         const QWidget* widget) const override {
        return QProxyStyle::sizeFromContents(type, option, contents + QSize(type == CT_PushButton ? 8 : 0, 0), widget);
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if ((element != PE_IndicatorCheckBox && element != PE_FrameMenu && element != PE_PanelMenu) ||
            !isDarkPalette(option->palette))
            return;
        painter->save();
        painter->setPen(option->palette.color(QPalette::Dark));
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }
};

} // namespace

QPalette makeThemePalette(bool isDark) {
    QPalette palette;
    for (const auto& [role, light, dark] : themeColors)
        palette.setColor(role, isDark ? dark : light);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText})
        palette.setColor(QPalette::Disabled, role, palette.color(QPalette::Dark));
    palette.setColor(QPalette::BrightText, getErrorColor(palette));
    return palette;
}

void applyTheme(bool isDark) {
    if (dynamic_cast<OutlinedFusion*>(QApplication::style()) == nullptr)
        QApplication::setStyle(new OutlinedFusion);
    QApplication::setPalette(makeThemePalette(isDark));
    QToolTip::setPalette(QApplication::palette());
    // A style sheet reads the palette only when it is set.
    for (const QWidget* window : QApplication::topLevelWidgets()) {
        for (QWidget* widget : window->findChildren<QWidget*>()) {
            if (const QString sheet = widget->styleSheet(); !sheet.isEmpty())
                widget->setStyleSheet(sheet);
        }
    }
}

bool isDarkThemePreferred() {
    return QSettings().value("dark", isDarkPalette({})).toBool();
}

void setDarkThemePreferred(bool isDark) {
    QSettings().setValue("dark", isDark);
}

QIcon loadApplicationIcon() {
    return QIcon(":/resources/icons/facefactor.svg");
}

QIcon loadActionIcon(const QString& name) {
    return QIcon(":/resources/icons/actions/" + name + ".svg");
}

} // namespace facefactor
