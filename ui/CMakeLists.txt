# A library of the named directories.
function(facefactor_add_ui_layer target)
    list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE source_patterns)
    list(TRANSFORM ARGN APPEND /*.h OUTPUT_VARIABLE header_patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${source_patterns} ${header_patterns})
    add_library(${target} STATIC ${sources})
    set_target_properties(${target} PROPERTIES AUTOMOC ON)
    # Otherwise moc does not notice a new file.
    file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/${target}_autogen/timestamp)
    # The heavy work is all in core, and -O1 compiles much sooner.
    target_compile_options(${target} PRIVATE -O1)
endfunction()

# Two libraries, so that the compiler itself keeps widgets out of the document, its jobs and the item models.
facefactor_add_ui_layer(facefactor_document style jobs document models)
target_link_libraries(facefactor_document PUBLIC facefactor_io Qt6::Gui Qt6::Multimedia)
facefactor_precompile(facefactor_document PRIVATE <Eigen/Core> <QAbstractItemModel> <QPixmap> <QTimer> <filesystem>
    <format> <mutex> <thread>)

facefactor_add_ui_layer(facefactor_ui widgets forms plots pages window)
target_link_libraries(facefactor_ui PUBLIC facefactor_document Qt6::Widgets Qt6::PrintSupport
    QCustomPlotQt6::QCustomPlotQt6)
facefactor_precompile(facefactor_ui PRIVATE <Eigen/Core> <QAbstractItemModel> <QAction> <QApplication> <QBoxLayout>
    <QCheckBox> <QComboBox> <QFormLayout> <QLabel> <QLineEdit> <QListView> <QPainter> <QPushButton> <QSpinBox>
    <QStyledItemDelegate> <QTimer> <QToolButton> <QtEvents> <filesystem> <format> <mutex> <qcustomplot.h> <thread>)

file(GLOB_RECURSE built_in_files CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/*.png ${PROJECT_SOURCE_DIR}/resources/icons/*.svg
    ${PROJECT_SOURCE_DIR}/examples/external/my_method.*)
qt_add_resources(facefactor_ui manual_and_icons PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${built_in_files})
