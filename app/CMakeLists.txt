file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(facefactor-cli cli_main.cpp ${cli_sources})
target_link_libraries(facefactor-cli PRIVATE facefactor_io)
facefactor_precompile(facefactor-cli PRIVATE <Eigen/Core> <format> <QCommandLineParser> <QJsonArray> <QJsonObject>
    <QFile> <filesystem>)

add_executable(facefactor gui_main.cpp)
target_link_libraries(facefactor PRIVATE facefactor_ui)
