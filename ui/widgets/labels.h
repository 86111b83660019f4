#pragma once

#include "ui/style/plain_tool_tip.h"

#include <QLabel>

namespace facefactor {

/// A word-wrapping label that never interprets `text` as rich text.
QLabel* makePlainLabel(const QString& text = {});

/// A plain label in the placeholder color.
QLabel* makeHintLabel(const QString& text = {});

/// A bold plain label whose font size is multiplied by `scale`.
QLabel* makeHeadingLabel(const QString& text = {}, double scale = 1);

} // namespace facefactor
