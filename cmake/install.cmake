# What cmake --install and CPack deliver. The program has the engine, the scenes and the shaders inside it, so it can
# be moved anywhere. The library is a shared one, so that its users need GLM and no other package's headers.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(clatter_shared SHARED)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/shared.cpp CONTENT "")
target_sources(clatter_shared PRIVATE ${PROJECT_BINARY_DIR}/shared.cpp)
set_target_properties(clatter_shared PROPERTIES
  OUTPUT_NAME clatter
  EXPORT_NAME clatter
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} # releases keep source compatible, not binaries
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/symbols.map)
target_link_libraries(clatter_shared PUBLIC glm::glm PRIVATE $<BUILD_INTERFACE:clatter_dataset> $<BUILD_INTERFACE:clatter_engine>)
target_link_options(clatter_shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/symbols.map
                    LINKER:--whole-archive,$<TARGET_FILE:clatter_engine>,--no-whole-archive)
target_compile_features(clatter_shared PUBLIC cxx_std_20)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clatter)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/package/clatter-config.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(glm)
include(${CMAKE_CURRENT_LIST_DIR}/clatter-targets.cmake)
]])
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/clatter-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS clatter)
install(TARGETS clatter_shared EXPORT clatter-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT clatter-targets NAMESPACE clatter:: DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})
install(DIRECTORY include/clatter TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs scenes TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Clatter project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libglm-dev)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, fonts-dejavu-core, libgl1-mesa-dri")
  include(CPack)
endif()
