#pragma once

#include "core/experiment/external/command.h"
#include "core/pipeline/pipeline.h"

#include <QObject>

namespace facefactor {

/// Allows an external method's command to run only after the user has reviewed and approved it.
class CommandAuthorizer : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// Emits authorizationRequested() for the commands that are not yet allowed. Returns true if all are then allowed.
    bool authorize(std::vector<ExternalCommand> commands);
    bool authorize(const PipelineConfig& pipeline);

    /// Allows `command` until the program exits.
    static void allow(const ExternalCommand& command);

signals:
    /// The connected slot must call allow() for each approved command before it returns.
    void authorizationRequested(const std::vector<facefactor::ExternalCommand>& commands);
};

} // namespace facefactor
