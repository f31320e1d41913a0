# The viewer, in three layers. Each of the last two is built only if its libraries are there.
#   clatter_game     the game and the camera
#   clatter_drawing  OpenGL, EGL and pictures: clatter render
#   clatter_window   GLFW and Dear ImGui: clatter view
add_library(clatter_game STATIC
  src/viewer/advice.cpp
  src/viewer/camera.cpp
  src/viewer/cue.cpp
  src/viewer/framing.cpp
  src/viewer/game.cpp
  src/viewer/hand.cpp
  src/viewer/interop.cpp
  src/viewer/mouse.cpp
  src/viewer/pacer.cpp
  src/viewer/recording.cpp
  src/viewer/recording_file.cpp
  src/viewer/replay.cpp
  src/viewer/report.cpp
  src/viewer/rules.cpp
  src/viewer/table.cpp)
find_package(Threads REQUIRED)
target_link_libraries(clatter_game PUBLIC clatter_engine clatter_flags Threads::Threads PRIVATE nlohmann_json::nlohmann_json)
if(NOT CLATTER_GRAPHICS)
  return()
endif()

find_path(egl_include EGL/egl.h)
find_library(egl_library EGL)
find_path(gl_include GL/gl.h)
find_path(stb_include stb/stb_image_write.h)
find_library(stb_library NAMES libstb.a stb)
find_path(glad_folder src/gl.c PATH_SUFFIXES share/clatter-glad NO_CMAKE_SYSTEM_PATH NO_CACHE) # as scripts/gpu-check packs it
find_program(glad_program glad PATHS /usr/bin NO_DEFAULT_PATH)
find_program(glad_program glad)
if(NOT (egl_include AND egl_library AND gl_include AND stb_include AND stb_library AND (glad_folder OR glad_program)))
  message(STATUS "EGL, OpenGL's headers, stb or glad 2 is missing: building without view and render")
  return()
endif()

enable_language(C)
if(NOT glad_folder)
  set(glad_folder ${PROJECT_BINARY_DIR}/glad)
  if(NOT EXISTS ${glad_folder}/src/gl.c)
    execute_process(COMMAND ${glad_program} --api gl:core=4.5 --extensions= --reproducible --quiet --out-path ${glad_folder} c
                    ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()
add_library(clatter_glad STATIC ${glad_folder}/src/gl.c)
target_include_directories(clatter_glad SYSTEM PUBLIC ${glad_folder}/include)

file(GLOB shader_files CONFIGURE_DEPENDS shaders/*)
clatter_embed(${PROJECT_BINARY_DIR}/embedded_shaders.cpp embedded_shaders ${shader_files})
add_library(clatter_drawing STATIC
  src/io/picture.cpp
  src/io/video.cpp
  src/viewer/gl.cpp
  src/viewer/offscreen.cpp
  src/viewer/renderer.cpp
  src/viewer/surfaces.cpp
  ${PROJECT_BINARY_DIR}/embedded_shaders.cpp)
target_include_directories(clatter_drawing SYSTEM PUBLIC ${egl_include} ${stb_include})
target_link_libraries(clatter_drawing PUBLIC clatter_game clatter_glad fmt::fmt ${egl_library} ${stb_library})
target_compile_definitions(clatter_drawing PUBLIC CLATTER_HAS_DRAWING PRIVATE EGL_NO_X11)
if(TARGET clatter_cuda)
  target_sources(clatter_game PRIVATE src/viewer/interop_cuda.cpp)
  target_include_directories(clatter_game SYSTEM PRIVATE ${gl_include})
  target_link_libraries(clatter_game PRIVATE clatter_cuda_runtime)
  target_compile_definitions(clatter_game PRIVATE CLATTER_HAS_INTEROP)
endif()

find_package(glfw3 QUIET)
find_path(imgui_include imgui.h PATH_SUFFIXES imgui)
find_library(imgui_library imgui)
if(NOT (glfw3_FOUND AND imgui_include AND imgui_library))
  message(STATUS "GLFW or Dear ImGui is missing: building without view")
  return()
endif()
add_library(clatter_window STATIC src/viewer/controls.cpp src/viewer/panels.cpp src/viewer/window.cpp)
target_include_directories(clatter_window SYSTEM PRIVATE ${imgui_include})
target_link_libraries(clatter_window PUBLIC clatter_drawing PRIVATE ${imgui_library} ${stb_library} glfw ${CMAKE_DL_LIBS})
target_compile_definitions(clatter_window PUBLIC CLATTER_HAS_WINDOW PRIVATE GLFW_INCLUDE_NONE)
