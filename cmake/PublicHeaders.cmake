# The library's interface. Installing copies these headers and the project's headers that they include, and no others.
set(public_headers
    core/estimators/decomposition/method.h
    core/experiment/run.h
    core/experiment/clustering/clusterer.h
    core/biometrics/enrollment.h
    core/biometrics/face_identifier.h
    core/biometrics/face_verifier.h
    core/io/dataset_reader.h
    core/io/models/model_file.h)

set(installed_headers "")
set(pending_headers ${public_headers})
while(pending_headers)
    list(POP_FRONT pending_headers header)
    if(NOT header IN_LIST installed_headers)
        list(APPEND installed_headers ${header})
        file(STRINGS ${PROJECT_SOURCE_DIR}/${header} includes REGEX "^#include \"core/")
        list(TRANSFORM includes REPLACE "#include \"(.*)\"" "\\1")
        list(APPEND pending_headers ${includes})
    endif()
endwhile()
list(TRANSFORM installed_headers PREPEND ${PROJECT_SOURCE_DIR}/)
target_sources(facefactor_estimators INTERFACE FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}
    FILES ${installed_headers})
