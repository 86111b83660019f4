#pragma once

#include <QBoxLayout>

namespace facefactor {

/// A widget or layout with a stretch factor.
template <class Item>
struct Stretched {
    Item* item;
    int stretch = 1;
};

/// A spacer with a stretch factor.
struct Spacer {
    int stretch = 0;
};

inline void addToLayout(QBoxLayout& layout, QWidget* widget, int stretch = 0) {
    layout.addWidget(widget, stretch);
}

inline void addToLayout(QBoxLayout& layout, QLayout* inner, int stretch = 0) {
    layout.addLayout(inner, stretch);
}

inline void addToLayout(QBoxLayout& layout, Spacer spacer) {
    layout.addStretch(spacer.stretch);
}

template <class Item>
void addToLayout(QBoxLayout& layout, Stretched<Item> stretched) {
    addToLayout(layout, stretched.item, stretched.stretch);
}

/// Lays out `items` from left to right. `parent` is null for a nested layout.
QHBoxLayout* makeRowLayout(QWidget* parent, auto... items) {
    auto* layout = new QHBoxLayout(parent);
    (addToLayout(*layout, items), ...);
    return layout;
}

/// Lays out `items` from top to bottom.
QVBoxLayout* makeColumnLayout(QWidget* parent, auto... items) {
    auto* layout = new QVBoxLayout(parent);
    (addToLayout(*layout, items), ...);
    return layout;
}

} // namespace facefactor
